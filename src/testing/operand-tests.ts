// Finds where JavaScript looks at a value, in the syntax tree that jiti's copy of Babel gives.

/** As much of a Babel node as is read here. */
export interface Syntax {
  readonly type: string;
  readonly start: number;
  readonly end: number;
  readonly loc: { readonly start: { readonly line: number } };
  readonly name?: string;
  readonly operator?: string;
  readonly optional?: boolean;
  readonly typeAnnotation?: Syntax;
}

export interface SyntaxPath {
  readonly node: Syntax;
  readonly type: string | undefined;
  readonly parentPath: SyntaxPath;
  readonly scope: { getBinding(name: string): Binding | undefined };
  get(key: string): SyntaxPath;
  getOuterBindingIdentifierPaths(): Record<string, SyntaxPath | undefined>;
  findParent(test: (parent: SyntaxPath) => boolean): SyntaxPath | null;
}

interface Binding {
  readonly constant: boolean;
  readonly identifier: Syntax;
  readonly path: SyntaxPath;
}

/** `subject` must be no value of a rule. It is an expression, or an object pattern that takes one apart. */
export interface OperandTest {
  readonly subject: Syntax;
  readonly operator: string;
  readonly line: number;
  /** The assignment whose target `subject` is, and which is wrapped in its place. */
  readonly assignment?: Syntax;
}

const EQUALITY = ["===", "!==", "==", "!="];
const CONDITIONS: Partial<Record<string, string>> = {
  IfStatement: "if",
  ConditionalExpression: "?:",
  WhileStatement: "while",
  DoWhileStatement: "while",
  ForStatement: "for",
};

export function operandTestsOf(path: SyntaxPath, source: string): OperandTest[] {
  const { type, operator = "" } = path.node;
  const tests = (name: string, operand: SyntaxPath, subjects = [operand]): OperandTest[] =>
    subjects
      .filter((subject) => subject.type !== undefined && !/Literal$|^Super$|^MetaProperty$/.test(subject.type))
      .map(({ node }) => ({ subject: node, operator: name, line: operand.node.loc.start.line }));
  const presence = (name: string, operand: SyntaxPath): OperandTest[] => tests(name, operand, ownersOf(operand));
  const truth = (name: string, operand: SyntaxPath): OperandTest[] =>
    isDeclaredOptional(operand, source) ? [] : tests(name, operand);

  const condition = CONDITIONS[type];
  if (condition !== undefined) return path.get("test").type ? truth(condition, path.get("test")) : [];
  switch (type) {
    case "SwitchStatement":
      return tests("switch", path.get("discriminant"));
    case "SwitchCase":
      return tests("switch", path.get("test"));
    case "ForInStatement":
    case "ForOfStatement":
      return tests("for", path.get("right"));
    case "UnaryExpression":
      if (operator === "void" || operator === "delete") return [];
      return (operator === "typeof" ? presence : operator === "!" ? truth : tests)(operator, path.get("argument"));
    case "LogicalExpression":
      return (operator === "??" ? presence : operator === "&&" ? truth : tests)(operator, path.get("left"));
    case "AssignmentExpression": {
      const target = path.get("left");
      if (operator === "??=") return presence(operator, target);
      const canReadTwice = /^[\w$#.![\]"']+$/.test(source.slice(target.node.start, target.node.end));
      if ((operator !== "||=" && operator !== "&&=") || !canReadTwice) return [];
      return tests(operator, target).map((test) => ({ ...test, assignment: path.node }));
    }
    case "AssignmentPattern":
      return tests("=", path, patternAround(path));
    case "BinaryExpression": {
      const [left, right] = [path.get("left"), path.get("right")];
      if (operator === "instanceof" || path.findParent((parent) => parent.type === "TSEnumDeclaration")) return [];
      if (operator === "in") return tests(operator, right, isNamed(right) ? ownersOf(right) : [right]);
      if (EQUALITY.includes(operator) && (isNothing(left) || isNothing(right)))
        return presence(operator, isNothing(left) ? right : left);
      return [...tests(operator, left), ...tests(operator, right)];
    }
    default:
      return [];
  }
}

const isNamed = (path: SyntaxPath): boolean => path.type === "Identifier";
const isNothing = ({ node }: SyntaxPath): boolean =>
  node.type === "NullLiteral" || node.name === "undefined" || node.operator === "void";
const bindingOf = (path: SyntaxPath): Binding | undefined =>
  isNamed(path) ? path.scope.getBinding(path.node.name ?? "") : undefined;
const patternAround = ({ parentPath: property }: SyntaxPath): SyntaxPath[] =>
  property.type === "ObjectProperty" && property.parentPath.type === "ObjectPattern" ? [property.parentPath] : [];

function isDeclaredOptional(path: SyntaxPath, source: string): boolean {
  const { optional = false, typeAnnotation: type } = bindingOf(path)?.identifier ?? {};
  return optional || (type !== undefined && /\b(undefined|null)\b/.test(source.slice(type.start, type.end)));
}

/**
 * What an expression is a field or a method's result of. An argument may well be missing, or a literal, but what is read
 * from a rule's value is always another, and to ask is a mistake.
 */
function ownersOf(path: SyntaxPath): SyntaxPath[] {
  switch (path.type) {
    case "TSAsExpression":
    case "TSNonNullExpression":
    case "TSSatisfiesExpression":
      return ownersOf(path.get("expression"));
    case "MemberExpression":
      return [path.get("object")];
    case "CallExpression":
      return path.get("callee").type === "MemberExpression" ? ownersOf(path.get("callee")) : [];
    case "OptionalMemberExpression":
      return ownersOf(path.get("object"));
    case "OptionalCallExpression":
      return path.node.optional ? [] : ownersOf(path.get("callee"));
    case "Identifier": {
      const binding = bindingOf(path);
      if (!binding?.constant) return [];
      const declared = binding.path.getOuterBindingIdentifierPaths()[path.node.name ?? ""];
      if (declared?.parentPath.type !== "VariableDeclarator") return declared ? patternAround(declared) : [];
      const value = declared.parentPath.get("init");
      return value.type !== undefined && value.node.end <= path.node.start ? ownersOf(value) : [];
    }
    default:
      return [];
  }
}
