import { kindOf, nameOf } from "../admission/metadata.ts";
import { edit } from "../builder/fixture.ts";
import { InputError } from "../errors.ts";
import { readText } from "../input/files.ts";
import { type InputFile, inputFiles } from "../input/objects.ts";
import { readDocuments, readYaml, type SourceDocument, SourceError } from "../input/read-yaml.ts";
import { searchFolder } from "../input/search.ts";
import { isTestDocument, pathFrom, TESTS_TYPE } from "../input/test-files.ts";
import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import { suggestionFor } from "../schema/suggest.ts";
import { checked, requestOf, type Submission } from "./fixture-request.ts";
import { entriesOf, type Expectation, type TestEntry, VERDICTS, type WrittenTest } from "./policy-test-format.ts";
import type { Simulator } from "./simulator.ts";

const OPERATIONS = ["CREATE", "UPDATE", "DELETE", "CONNECT"];
const HOW_TESTS_BEGIN = `A file of tests has "apiVersion: ${TESTS_TYPE.apiVersion}" and "kind: ${TESTS_TYPE.kind}".`;

export interface PolicyTest {
  readonly file: string;
  readonly line: number;
  readonly name: string;
  /** The only policy that is asked. */
  readonly policy?: string;
  readonly submission: Submission;
  readonly expectation: Expectation;
}

/** The tests in some files and folders. What cannot be read is given in its place, and so is the lack of any test. */
export async function readPolicyTests(
  paths: readonly string[],
  simulator: Simulator,
): Promise<(PolicyTest | InputError)[]> {
  const files = await inputFiles(paths, (folder) => searchFolder(folder, {}));
  const tests = files.flatMap((file) => (file instanceof InputError ? file : attempt(() => testsIn(file, simulator))));
  if (tests.length > 0) return tests;
  return [
    new InputError(paths.join(", "), "there is no test here", `Name the tests' files or folders. ${HOW_TESTS_BEGIN}`),
  ];
}

function attempt<T>(action: () => T): T | InputError {
  try {
    return action();
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}

function testsIn({ name, isFound, text: read }: InputFile, simulator: Simulator): (PolicyTest | InputError)[] {
  const text = read();
  if (isFound && !/PolicyTests|apiVersion\W+vapsmith\//.test(text)) return [];
  const tests = [...readDocuments(text, name)].flatMap((document): (PolicyTest | InputError)[] => {
    if (document instanceof SourceError) return [document];
    if (!isJsonObject(document.value) || !isTestDocument(document.value)) return [];
    return entriesOf(document).map((entry) =>
      entry instanceof SourceError ? entry : attempt(() => new TestReader(document, entry, simulator).read()),
    );
  });
  return tests.length > 0 || isFound ? tests : [new InputError(name, "there is no test here", HOW_TESTS_BEGIN)];
}

class TestReader {
  constructor(
    private readonly document: SourceDocument,
    private readonly entry: TestEntry,
    private readonly simulator: Simulator,
  ) {}

  read(): PolicyTest {
    const { name = "", policy } = this.entry.written;
    if (name === "") this.refuse(undefined, "this test has no name", "Give it a `name`.");
    if (policy !== undefined) this.mustBeAmong("policy", "policy", policy, this.simulator.policyNames);
    const { line } = this.document.locate(this.entry.pathOf());
    const submission = this.simulator.completed(this.submission());
    return { file: this.document.file, line, name, policy, submission, expectation: this.expectation() };
  }

  private expectation(): Expectation {
    const { verdict, ...rest } = this.entry.written.expect ?? {};
    if (verdict === undefined) this.refuse("expect", "this test expects no verdict", "Write `expect: deny`, say.");
    this.mustBeAmong("expect", "verdict", verdict, VERDICTS);
    return { ...rest, verdict };
  }

  private submission(): Submission {
    const { operation, subresource, target, namespace, user, permissions, set } = this.entry.written;
    if (operation !== undefined) this.mustBeAmong("operation", "operation", operation, OPERATIONS);
    if (user && !user.username) this.refuse("user", "the user has no name", "Give it a `username`.");
    const [given, stored] = [this.objectAt("object"), this.objectAt("oldObject")];
    // A policy reads what is deleted as `oldObject`, so a test may give it under either key.
    const isDelete = operation === "DELETE";
    const [plain, old] = isDelete && !given ? [stored] : [given, stored];
    if (!plain) this.refuse(undefined, "this test has no object", "Give `object` inline, or as the name of a file.");
    const object = set ? this.at("set", () => edit(plain, withRemovals(set))) : plain;
    const kind = this.simulator.kindOf(object);
    if (kind.kind === "Scale" && kind.group === "autoscaling") {
      this.refuse(
        "object",
        "a Scale does not say what it scales",
        "Give the whole object, old and new, and `subresource: scale`.",
      );
    }
    const submission = this.at(undefined, () =>
      checked({
        kind,
        object,
        old,
        operation: isDelete ? "DELETE" : undefined,
        subresource: subresource === kind.sentTo?.subresource ? undefined : (subresource as Submission["subresource"]),
        name: target,
        namespace: namespace?.name,
        namespaceLabels: namespace?.labels,
        namespaceAnnotations: namespace?.annotations,
        user: user as Submission["user"],
        permissions,
        params: this.params(),
      }),
    );
    const implied = requestOf(submission).operation ?? (isDelete ? "DELETE" : old ? "UPDATE" : "CREATE");
    if (operation !== undefined && operation !== implied) {
      const remedy = "An UPDATE has an `oldObject` too, and the object of a CONNECT is a PodExecOptions or the like.";
      this.refuse("operation", `with these objects the operation is ${implied}`, remedy);
    }
    return submission;
  }

  private params(): JsonObject[] | undefined {
    const { paramKinds } = this.simulator;
    const params = this.entry.written.params?.flatMap((given) => this.objectsIn("params", given));
    for (const param of params ?? []) {
      const type = kindOf(param);
      if (!paramKinds.some(({ group, kind }) => group === type.group && kind === type.kind)) {
        const remedy = suggestionFor(
          type.kind,
          paramKinds.map(({ kind }) => kind),
        );
        this.refuse("params", `no policy has the paramKind ${type.kind} of this API group`, remedy);
      }
      if (nameOf(param) === "") this.refuse("params", "a param has no name", "Give it metadata.name.");
    }
    return params;
  }

  private objectAt(key: "object" | "oldObject"): JsonObject | undefined {
    const given = this.entry.written[key];
    if (given === undefined) return undefined;
    const [object, ...others] = this.objectsIn(key, given);
    if (object && others.length === 0) return object;
    return this.refuse(key, "this file must hold exactly one object", "Give each object a file of its own.");
  }

  private objectsIn(key: keyof WrittenTest, given: Json): JsonObject[] {
    const file = typeof given === "string" ? pathFrom(this.document.file, given) : undefined;
    const values = file === undefined ? [given] : this.at(key, () => readYaml(readText(file), file), `${file}: `);
    return values.map((value) =>
      isJsonObject(value) && typeof value.apiVersion === "string" && typeof value.kind === "string"
        ? value
        : this.refuse(key, "this is no Kubernetes object", "Give one with apiVersion and kind, or the name of a file."),
    );
  }

  /** An error that has no place in a file gets that of the key. */
  private at<T>(key: keyof WrittenTest | undefined, action: () => T, prefix = ""): T {
    try {
      return action();
    } catch (error) {
      if (!(error instanceof InputError) || error instanceof SourceError) throw error;
      return this.refuse(key, prefix + error.problem, error.remedy);
    }
  }

  private mustBeAmong(key: keyof WrittenTest, what: string, value: string, known: readonly string[]): void {
    if (!known.includes(value)) this.refuse(key, `there is no ${what} "${value}"`, suggestionFor(value, known));
  }

  private refuse(key: keyof WrittenTest | undefined, problem: string, remedy?: string): never {
    throw new SourceError(this.document.file, this.document.locate(this.entry.pathOf(key)), problem, remedy);
  }
}

function withRemovals(changes: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(changes).map(([path, value]) => [path, value ?? undefined]));
}
