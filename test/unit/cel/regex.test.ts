import fc from "fast-check";
import { RE2JS } from "re2js";
import { expect, test } from "vitest";
import { translate } from "../../../src/cel/regex/translate.ts";

const PIECES = String.raw`a a b c - . ^ $ | ( ) ( ) (?: * + ? ? {2} {1,2} {0,} { } [ ] [ab] [^a] [a-c] [\w-] \d \s \S \W \. \n \z \ , 1 *? +? \b \pL [^\p{C}\pZ] (a|bc)* ([^a]|a.)+`;
const joined = (parts, maxLength) =>
  fc.array(fc.constantFrom(...parts), { maxLength, size: "max" }).map((list) => list.join(""));

test("a translated pattern is valid RE2 and finds the same match", () => {
  let translated = 0;
  const texts = fc.array(joined([..."aaabbc1-. \n\r\v{]é😀"], 8), { minLength: 8, maxLength: 8 });
  const property = fc.property(joined(PIECES.split(" "), 7), texts, (pattern, samples) => {
    const translation = translate(pattern);
    if (!translation) return;
    const native = translation.regExp;
    translated++;
    const re2 = RE2JS.compile(pattern);
    for (const text of samples.filter(translation.suits)) {
      native.lastIndex = 0;
      const match = native.exec(text);
      const matcher = re2.matcher(text);
      expect(match && [match.index, match[0]]).toEqual(matcher.find() ? [matcher.start(), matcher.group()] : null);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
  expect(translated).toBeGreaterThan(1000);
});

test.each(["^[a-z]+$", "[\\w.-]+", "{{ *inputs\\.parameters\\.[\\w-]+", "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"])(
  "%s takes linear time, so it runs natively on any text",
  (pattern) => expect(translate(pattern)?.longestText).toBe(Infinity),
);

test.each(["a+b", "^a*a*b", "x.*y", "a+$"])("%s can backtrack, so it runs natively on short text only", (pattern) => {
  expect(translate(pattern)?.longestText).toBeLessThan(500);
});

test("a search that can start in few places runs natively on longer text", () => {
  const { suits } = translate("{{ *=.*?}}");
  expect(suits(`${"a".repeat(5000)}{{=`.repeat(3))).toBe(true);
  expect(suits("{{=".repeat(5000))).toBe(false);
  expect(suits("{".repeat(15_000))).toBe(false);
});

test("a Unicode category runs natively on ASCII only, where it has the same members", () => {
  const ascii = String.fromCharCode(...Array(128).keys());
  const names = "C Cc Cf Co Cs L Ll Lm Lo Lt Lu M Mc Me Mn N Nd Nl No P Pc Pd Pe Pf Pi Po Ps S Sc Sk Sm So Z Zl Zp Zs";
  for (const pattern of names.split(" ").map((name) => `\\p{${name}}`)) {
    const { regExp, suits } = translate(pattern);
    const re2 = RE2JS.compile(pattern);
    expect(ascii.match(regExp) ?? []).toEqual([...ascii].filter((character) => re2.test(character)));
    expect([suits(ascii), suits("é")]).toEqual([true, false]);
  }
});

test.each(["(a+)+", "(a|ab)*", "(a|.)+", "(a*|b)?", "(?i)a", "\\p{Greek}", "a*??", "é", "(a|a)".repeat(30)])(
  "%s is left to RE2",
  (pattern) => {
    expect(translate(pattern)).toBeUndefined();
  },
);
