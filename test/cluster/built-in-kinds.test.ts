import { readFileSync } from "node:fs";
import fc from "fast-check";
import { shapes } from "vapsmith/kinds";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { BuiltInKind } from "../../src/admission/built-in/decode.ts";
import { createAdmission } from "../../src/admission/index.ts";
import { minorOf, NEWEST_KUBERNETES } from "../../src/cel/versions.ts";
import { BUILT_IN_KINDS, importBuiltInKinds, SHAPES_FILE } from "../../tools/built-in-kinds.ts";
import { collectionOf, objectOfKind, startDecodingServer, type DecodingServer } from "../../tools/decoding-server.ts";
import { around, GO_TYPES_FILE, structsOf, writeGoTypes } from "../../tools/go-types.ts";
import { binding, policy } from "../unit/admission/builders.ts";
import { created, updated } from "./built-in-samples.ts";
import { isExhaustive } from "./exhaustive.ts";
import { newest } from "./newest.ts";

// A message has 5,120 bytes at most, so each object has a policy, and its managedFields are left out.
const SIDES = ["object", "oldObject"];
const textOf = (side) => `'%s'.format([[
  ${side}.filter(key, key != 'metadata').map(key, [dyn(key), ${side}[key]]),
  ${side}.metadata.filter(key, key != 'managedFields').map(key, [dyn(key), ${side}.metadata[key]])]])`;
const showing = (side) => {
  const name = `shows-${side.toLowerCase()}`;
  const operations = side === "object" ? ["CREATE", "UPDATE"] : ["UPDATE"];
  return [
    policy(name, {
      matchConstraints: { resourceRules: [{ apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations }] },
      matchConditions: [{ name: "asked", expression: `request.options.?fieldManager == optional.of('${side}')` }],
      validations: [{ expression: "false", messageExpression: textOf(side) }],
    }),
    binding(name),
  ];
};

const locally = (side) => [
  policy(side.toLowerCase(), {
    matchConstraints: {
      resourceRules: [{ apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: ["*"] }],
    },
    variables: [{ name: "seen", expression: side }],
    validations: [{ expression: "false" }],
  }),
  binding(side.toLowerCase()),
];

/** Without the values that the server makes up. */
const masked = (object) =>
  JSON.parse(
    JSON.stringify(object)
      .replace(/[0-9a-f]{8}-[0-9a-f-]{27}/g, "(uid)")
      .replace(/\d{4}-\d\d-\d\dT[\d:]{8}Z/g, "(time)")
      .replace(/10\.0\.0\.\d+/g, "(address)")
      .replace(/("(?:resourceVersion|nodePort|healthCheckNodePort)":)"?\d+"?/g, '$1"(number)"'),
  );

const named = (object, name) => ({ ...object, metadata: { ...object.metadata, name } });

test("there is a sample of every kind", () => {
  const kinds = new Set(Object.values(created).map(({ kind }) => kind));
  expect([...kinds].sort()).toEqual(Object.values(BUILT_IN_KINDS).flat().sort());
});

const between = isExhaustive ? ["1.31", "1.32", "1.33", "1.34"] : [];

describe.each([...new Set(["1.30", ...between, newest])])("on Kubernetes %s", (kubernetes) => {
  let decoding: DecodingServer;
  const admission = createAdmission(SIDES.flatMap(locally), { kubernetes });
  const simulated = (request) => admission.admit(request).failures.map((failure) => failure.variable("seen"));

  async function seen(side, method, path, object) {
    const { body } = await decoding.server.request(method, `${path}?dryRun=All&fieldManager=${side}`, object);
    const [, text] = /denied request: (\[.*)/s.exec(String(body.message)) ?? expect.fail(JSON.stringify(body));
    const [fields, metadata] = JSON.parse(text).map(Object.fromEntries);
    return { ...fields, metadata };
  }

  beforeAll(async () => {
    decoding = await startDecodingServer(kubernetes);
    for (const resource of SIDES.toReversed().flatMap(showing)) {
      const plural = resource.kind.toLowerCase().replace(/y$/, "ie");
      const { ok, body } = await decoding.server.request("POST", `/apis/${resource.apiVersion}/${plural}s`, resource);
      expect(ok, body.message as string).toBe(true);
    }
    const path = collectionOf(shapes.kind("ConfigMap"));
    await vi.waitFor(() => seen("object", "POST", path, { metadata: { name: "ready" } }), { timeout: 120_000 });
  });
  afterAll(() => decoding?.stop());

  test.each(Object.entries(created))("a policy sees %s as it does in the simulator", async (_, sample) => {
    const object = named(sample, "sample");
    const real = await seen("object", "POST", collectionOf(shapes.kind(object.kind)), object);
    expect(masked(simulated({ object })[0])).toEqual(masked(real));
  });

  test.each(Object.entries(updated))("and so an update of %s", async (title, sides) => {
    const name = `updated-${Object.keys(updated).indexOf(title)}`;
    const [oldObject, object] = sides.map((side) => named(side, name));
    const collection = collectionOf(shapes.kind(object.kind));
    await decoding.server.request("POST", collection, oldObject);
    const real = await Promise.all(SIDES.map((side) => seen(side, "PUT", `${collection}/${name}`, object)));
    expect(masked(simulated({ object, oldObject }))).toEqual(masked(real));
  });

  async function expectSameDecoding(kind, fields, title) {
    const real = { ...(await decoding.decode(kind, fields)), metadata: undefined };
    const local = BuiltInKind.of(kind, minorOf(kubernetes))?.decode(objectOfKind(kind, fields));
    expect.soft({ ...local, metadata: undefined }, title).toEqual(real);
  }

  // 1.35 and 1.36 each have an alpha field that 1.37, from which the types come, has lost again.
  test.runIf(kubernetes === "1.34" || kubernetes === NEWEST_KUBERNETES)(
    "each struct decodes alike when it is empty, and when its fields are zero",
    async () => {
      const structs = await structsOf(decoding.server);
      expect(structs.length).toBeGreaterThan(200);
      for (const struct of structs) {
        // An empty list of policies keeps the default away and then vanishes, and the server refuses the result.
        const zeros = { ...struct.zeros, policies: undefined };
        await Promise.all(
          [{}, zeros].map((value) => expectSameDecoding(struct.kind, around(struct, value), struct.name)),
        );
      }
    },
  );

  test("random quantities and images decode alike", async () => {
    const joined = (...parts: string[][]) =>
      fc
        .sample(fc.tuple(...parts.map((each) => fc.constantFrom(...each))), { seed: 1, numRuns: 1500 })
        .map((each) => each.join(""));
    const quantities = joined(
      ["", "", "", "+", "-"],
      [
        "0",
        "1",
        "01",
        "8",
        "15",
        "100",
        "512",
        "1000",
        "1023",
        "1024",
        "2048",
        "1048576",
        "123456789012",
        "9000000000000000000",
      ],
      ["", "", "", ".", ".0", ".5", ".25", ".001", ".500", ".0005", ".1234567891"],
      ["", "", "n", "u", "m", "k", "M", "G", "Ki", "Mi", "Gi", "Ti", "Ei", "e0", "e2", "E3", "e-2", "e-7"],
    );
    const images = joined(
      ["", "", "a/", "localhost/", "Example.com/", "example.com:5000/", "[::1]:5000/", "A/", "-/"],
      ["app", "app", "a/b", "a__b", "a___b", "App", "latest", "a.b-c", "", "f".repeat(64)],
      ["", "", ":latest", ":latest", ":1", ":Latest", ":"],
      ["", "", "", `@sha256:${"a".repeat(64)}`, "@sha256:abc"],
    );
    const spec = {
      containers: [...new Set(images)].map((image) => ({ image })),
      overhead: Object.fromEntries(quantities.map((quantity) => [quantity, quantity])),
      volumes: quantities.map((name) => ({ name, emptyDir: { sizeLimit: name } })),
    };
    await expectSameDecoding(shapes.kind("Pod"), { spec }, "a Pod");
  });

  test.runIf(kubernetes === NEWEST_KUBERNETES)("the committed types are those of this server", async () => {
    expect(await importBuiltInKinds(decoding.server.kubeconfig)).toBe(readFileSync(SHAPES_FILE, "utf8"));
    expect(await writeGoTypes(decoding)).toBe(readFileSync(GO_TYPES_FILE, "utf8"));
  });
});
