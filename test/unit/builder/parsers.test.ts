import { BlockList, isIP } from "node:net";
import { describe, expect, test } from "vitest";
import { check, choose, listOf, msg } from "vapsmith";
import { findings } from "../compile/harness.ts";
import { NETWORKS, READINGS, reporting } from "./odd-texts.ts";

function reader(read) {
  const run = findings(reporting(read));
  return (text, rest = {}) => /<(.*)>$/.exec(run({ text, ...rest })[0])![1];
}

function table(read, rows: Record<string, string>) {
  const reading = reader(read);
  expect(Object.fromEntries(Object.keys(rows).map((text) => [text, reading(text)]))).toEqual(rows);
}

test.each(Object.entries(READINGS))("no value makes the reading of a %s fail", (_, { texts, read }) => {
  const reading = reader(read);
  for (const text of texts(150)) reading(text, { count: -(2n ** 63n) });
  for (const wrong of [undefined, null, 1, ["a"], {}]) expect(reading(wrong)).toBe(reading(""));
});

describe("images", () => {
  const digest = `sha256:${"0".repeat(64)}`;

  test("are filled in as a runtime would", () =>
    table(READINGS.image.read, {
      nginx: "true docker.io|library/nginx|docker.io/library/nginx|latest|",
      "team/app:1": "true docker.io|team/app|docker.io/team/app|1|",
      "index.docker.io/nginx": "true docker.io|library/nginx|docker.io/library/nginx|latest|",
      "registry-1.docker.io/library/nginx": "true docker.io|library/nginx|docker.io/library/nginx|latest|",
      "localhost/app": "true localhost|app|localhost/app|latest|",
      "localhost:5000": "true docker.io|library/localhost|docker.io/library/localhost|5000|",
      "host:5000/app": "true host:5000|app|host:5000/app|latest|",
      "GHCR.io/a/b/c:V1": "true ghcr.io|a/b/c|ghcr.io/a/b/c|V1|",
      "ghcr.io": "true docker.io|library/ghcr.io|docker.io/library/ghcr.io|latest|",
      [`a.b/c@${digest}`]: "true a.b|c|a.b/c||sha256:00",
      [`c:1@${digest}`]: "true docker.io|library/c|docker.io/library/c|1|sha256:00",
      "a.b/c:{{tag}}": "false a.b|c|a.b/c|{{tag}}|",
      "": "false ||||",
    }));

  test("that no runtime would pull are told", () => {
    const isImage = reader((word) => word.isImage());
    const broken = ["Nginx", "a//b", "a:", "a@sha256:00", "a_", "0".repeat(64), "a".repeat(248), "https://a.b/c"];
    expect(broken.filter((text) => isImage(text) === "true")).toEqual([]);
    expect(isImage("a".repeat(247))).toBe("true");
  });

  test("keep the path of their field, also in a list", () => {
    const run = findings(({ spec }) =>
      listOf(spec.text.toImage(), spec.other.toImage()).each(({ tag }) => check(tag.neq("latest"), "floats")),
    );
    expect(run({ text: "a:1", other: "b" })).toEqual(["spec.other: floats"]);
  });
});

describe("URLs", () => {
  test("are cut into parts", () =>
    table(READINGS.url.read, {
      "HTTPS://u:p@A.example.com:8443/a/b?c=d/e#f?g": "true https|a.example.com|8443|/a/b|c=d/e",
      "http://[fd00::1]": "true http|fd00::1|||",
      "http://[fd00::1]:80?a": "true http|fd00::1|80||a",
      "https://good.example@other.example": "true https|other.example|||",
      "https://other.example#@good.example/": "true https|other.example|||",
      "https://other.example\\@good.example/": "false ||||",
      "example.com/a": "false ||||",
      "https://": "false ||||",
    }));

  test("have the host that a browser finds", () => {
    const host = reader((word) => word.toUrl().host);
    const both = READINGS.url.texts(600).filter((text) => /^[ -~]+$/.test(text) && host(text) && URL.canParse(text));
    expect(both.length).toBeGreaterThan(100);
    for (const text of both.filter((text) => !/\[|[.@/]\d/.test(text)))
      expect(host(text), text).toBe(new URL(text).hostname.toLowerCase());
  });
});

describe("addresses and networks", () => {
  const texts = READINGS.network.texts(800);

  test("are valid and within a network as Node.js has it", () => {
    const reading = reader((word, { other }) => msg`${word.isIp()} ${word.inCidr(other)}`);
    const literal = NETWORKS.map((network) => reader((word) => word.inCidr(network)));
    for (const [at, text] of texts.entries()) {
      const family = text.includes("%") ? 0 : isIP(text);
      const [other, list] = [NETWORKS[at % NETWORKS.length], new BlockList()];
      const [start, length] = other.split("/");
      list.addSubnet(start, Number(length), `ipv${isIP(start)}` as any);
      const [isIp, isInside] = reading(text, { other }).split(" ");
      expect(isIp, text).toBe(String(family !== 0));
      expect(literal[at % NETWORKS.length](text), text).toBe(isInside);
      // Node.js counts IPv4 as a part of IPv6.
      if (family !== 0 && other !== "::/0")
        expect(isInside, `${text} in ${other}`).toBe(String(list.check(text, `ipv${family}` as any)));
    }
  });

  test("in the forms that Kubernetes also takes do not get past a network", () =>
    table((word) => msg`${word.isCidr()} ${word.inCidr("10.0.0.0/8")} ${word.overlapsCidr("10.0.0.0/8")}`, {
      "010.0.0.001": "false true true",
      "10.0.0.0/08": "false true true",
      "::FFFF:10.0.0.1": "false true true",
      "0::0ffff:a00:0/104": "false true true",
      "10.9.8.7/16": "true true true",
      "10.0.0.0/7": "true false true",
      "11.0.0.0/8": "true false false",
      "::/0": "true false false",
      "10.0.0.0/33": "false false false",
      "/8": "false false false",
    }));
});

test("timestamps follow the calendar", () => {
  table(READINGS.timestamp.read, {
    "2024-02-29T23:59:59Z": "true false true 0",
    "2024-02-29T23:59:58.999Z": "true true false -1",
    "2024-03-01T00:00:00-01:00": "true false false 3601",
    "2024-03-01": "false false false 0",
  });
  const isTimestamp = reader((word) => word.isTimestamp());
  for (const year of [1900, 2000, 2023, 2024, 2100])
    for (let month = 1; month <= 12; month++)
      for (const day of [28, 29, 30, 31]) {
        const text = `${year}-${String(month).padStart(2, "0")}-${day}T00:00:00Z`;
        expect(isTimestamp(text), text).toBe(String(new Date(text).getUTCDate() === day));
      }
});

test("quantities have every comparison, each false unless both are valid", () => {
  const all = (a, b) => msg`${a.eq(b)} ${a.neq(b)} ${a.lt(b)} ${a.lte(b)} ${a.gt(b)} ${a.gte(b)}`;
  table((word) => all(word.toQuantity(), "1Gi"), {
    "1024Mi": "true false false true false true",
    " 1G ": "false true true true false false",
    "1073741824001m": "false true false false true true",
    lots: "false false false false false false",
  });
  const either = reader((word, spec) => choose(spec.on, spec.limit, word.toQuantity()).between(1, "2"));
  expect([either("3", { on: true, limit: 1.5 }), either("3", { limit: 1.5 })]).toEqual(["true", "false"]);
});

test("a remainder has the sign of the number", () => {
  const reading = reader(READINGS.remainder.read);
  expect(["7", "-7", "0", "-1"].map((text) => reading(text, { count: -9 }))).toEqual(["1 -2", "-1 -2", "0 -9", "-1 0"]);
});

test.each([
  [(word) => word.toQuantity().lt("4 GB"), 'expected a quantity, got "4 GB"'],
  [(word) => word.toQuantity().lt(word), "expected a quantity, got an expression of the type Str"],
  [(word) => word.toTimestamp().lt("2023-02-29T00:00:00Z"), "expected a timestamp"],
  [(word) => word.inCidr("10.0.0.0/33"), 'expected a network, got "10.0.0.0/33"'],
  [(word) => word.inCidr("10.0.0/8"), 'expected a network, got "10.0.0/8"'],
])("a literal that could never match is refused: %#", (read, problem) => expect(() => reader(read)).toThrow(problem));
