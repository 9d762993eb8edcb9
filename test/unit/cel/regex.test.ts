import fc from "fast-check";
import { RE2JS } from "re2js";
import { expect, test } from "vitest";
import { translate } from "../../../src/cel/regex/translate.ts";

const PIECES = String.raw`a a b c - . ^ $ | ( ) ( ) (?: * + ? ? {2} {1,2} {0,} { } [ ] [ab] [^a] [a-c] [\w-] \d \s \S \W \. \n \z \ , 1`;
const joined = (parts, maxLength) =>
  fc.array(fc.constantFrom(...parts), { maxLength, size: "max" }).map((list) => list.join(""));

test("a translated pattern is valid RE2 and finds the same match", () => {
  let translated = 0;
  const texts = fc.array(joined([..."aaabbc1-. \n\r\v{]é😀"], 8), { minLength: 8, maxLength: 8 });
  const property = fc.property(joined(PIECES.split(" "), 7), texts, (pattern, samples) => {
    const native = translate(pattern)?.regExp;
    if (!native) return;
    translated++;
    const re2 = RE2JS.compile(pattern);
    for (const text of samples) {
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

test.each(["(a+)+", "(a*|b)?", "(?i)a", "\\pL", "a*?", "é", "(a|a)".repeat(30)])("%s is left to RE2", (pattern) => {
  expect(translate(pattern)).toBeUndefined();
});
