import { join } from "node:path";
import { edit, flags, forbid, has, loadShapes, not, passes, rule, same } from "vapsmith";
import { Deployment, Pod } from "vapsmith/kinds";
import { describe, expect, test } from "vitest";
import { createAdmission } from "../../../src/admission/index.ts";
import { checkFiles } from "../../../src/commands/check/index.ts";
import { baseFiles } from "../../../src/output/base.ts";
import { crdOf } from "../../../src/schema/crd-of.ts";
import { importShapes } from "../../../src/schema/import/import-shapes.ts";
import { BuiltPack } from "../../../src/testing/built-pack.ts";
import { runGate } from "../../../src/testing/gate.ts";
import { packOf, widget } from "../compile/harness.ts";
import { folderOf } from "../folder.ts";
import { array, object, string, widgetCrd } from "../schema/crd.ts";
import { binding, policy } from "./builders.ts";

const everything = { apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: ["*"] };
const showing = [
  policy("p", {
    matchConstraints: { resourceRules: [everything] },
    variables: [{ name: "seen", expression: "object" }],
    validations: [{ expression: "false" }],
  }),
  binding("p"),
];
const seen = (request, options = {}, others: any[] = []): any =>
  createAdmission([...showing, ...others], options)
    .admit(request)
    .failures[0].variable("seen");
const ruleOn = (on, check, fixtures) => rule({ id: "r", description: "A rule.", on, check, fixtures });
const failuresOf = (built) => runGate(built).cases.flatMap(({ difference }) => difference);

// test/cluster/built-in-kinds.test.ts holds the values to a server.
describe("a built-in kind", () => {
  const spec = { containers: [{ name: "app", image: "app", resources: { limits: { memory: "1024Mi" } } }] };
  const pod = { apiVersion: "v1", kind: "Pod", metadata: { name: "a" }, spec };
  const deployment = { ...pod, apiVersion: "apps/v1", kind: "Deployment", spec: { template: { spec } } };

  test("has its defaults in fixtures", () => {
    const requested = ruleOn(
      [Pod, Deployment],
      (_, context) => {
        const { containers } = context.object(Pod).spec;
        const all = containers.concat(context.object(Deployment).spec.template.spec.containers);
        return all.each(({ resources }) => forbid(not(resources.requests.has("memory")), "none"));
      },
      [passes("a Pod takes requests from limits", pod), flags("a template does not", deployment, "none")],
    );
    expect(failuresOf(new BuiltPack(packOf([requested])))).toEqual([]);
  });

  test("is normalised for anyone's policy, and the given object is not changed", () => {
    const given = edit(pod, { "spec.hostNetwork": false, "spec.containers[0].securityContext.privileged": false });
    const before = structuredClone(given);
    const { spec } = seen({ object: given });
    expect(spec).not.toHaveProperty("hostNetwork");
    expect(spec.containers[0]).toMatchObject({
      imagePullPolicy: "Always",
      resources: { requests: { memory: "1Gi" } },
      securityContext: { privileged: false },
    });
    expect(given).toEqual(before);
  });

  test("keeps unknown fields and wrong types", () => {
    const odd = { future: { a: 1 }, containers: "text", volumes: [7, { emptyDir: { sizeLimit: "lots" } }] };
    expect(seen({ object: { ...pod, spec: odd } }).spec).toMatchObject(odd);
    expect(seen({ object: { ...deployment, spec: ["text"] } }).spec).toEqual(["text"]);
  });

  test("is not taken for a custom kind of its name", () => {
    expect(seen({ object: { ...pod, apiVersion: "example.com/v1" } }).spec).toEqual(spec);
  });

  test("keeps in an update what the server gave the stored object", () => {
    const object = { ...pod, kind: "Service", spec: { type: "NodePort", ports: [{ port: 80 }] } };
    const oldObject = edit(object, { "spec.clusterIP": "10.9.9.9", "spec.ports[0].nodePort": 31234 });
    expect(seen({ object, oldObject }).spec).toMatchObject({ clusterIP: "10.9.9.9", ports: [{ nodePort: 31234 }] });
  });
});

describe("a CRD's defaults", () => {
  const part = object({ name: string, size: { type: "integer", default: 1 } });
  const crd = widgetCrd(
    object({
      mode: { ...string, default: "fast" },
      main: { ...part, default: {} },
      parts: array(part),
      byName: { type: "object", additionalProperties: part },
      spare: object({ name: string, size: { type: "integer" } }),
    }),
  );
  const tableOf = (sources, selection = {}) =>
    importShapes(
      sources.map((source) => ({ place: "crd.yaml", ...source })),
      selection,
    ).table;
  const kindOf = (table): any => loadShapes<any, "Widget">(table).kind("Widget");
  const Widget = kindOf(tableOf([{ document: crd }]));
  const given = widget({ mode: null, parts: [{ size: 0 }, {}], byName: { a: {} }, spare: {} });

  test("are set as the CRD itself, and the one for the replay, would set them", () => {
    const spec = {
      mode: "fast",
      main: { size: 1 },
      parts: [{ size: 0 }, { size: 1 }],
      byName: { a: { size: 1 } },
      spare: {},
    };
    expect(seen({ object: given }, { kinds: [Widget] }).spec).toEqual(spec);
    expect(seen({ object: given }, {}, [crd]).spec).toEqual(spec);
    expect(seen({ object: given }, {}, [crdOf(Widget, { schema: true })]).spec).toEqual(spec);
  });

  test("are not set in another version, or against the CRD that is given", () => {
    expect(seen({ object: { ...given, apiVersion: "example.com/v2" } }, { kinds: [Widget] }).spec).toEqual(given.spec);
    expect(seen({ object: given }, { kinds: [Widget] }, [crdOf(Widget, { schema: false })]).spec).toEqual(given.spec);
  });

  test("are kept only where a server would set them", () => {
    const schema = crd.spec.versions[0].schema.openAPIV3Schema;
    const identity = { "x-kubernetes-group-version-kind": [{ group: "example.com", version: "v1", kind: "Widget" }] };
    expect(tableOf([{ document: { ...schema, ...identity } }]).defaults).toBeUndefined();
    expect(tableOf([{ document: crd }], { isSchemaless: true }).defaults).toBeUndefined();

    const later = edit(crd, {
      "spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.mode.default": "safe",
    });
    const { defaults } = tableOf([
      { document: crd, version: "1" },
      { document: later, version: "2" },
    ]);
    expect(defaults?.WidgetSpec).toEqual({ main: {} });
  });

  test("one that an override makes unfit is left out of the replay's CRD", () => {
    const shapes = loadShapes<any, "Widget">(tableOf([{ document: crd }]));
    const text = JSON.stringify(
      crdOf(shapes.override({ WidgetSpec: { mode: "integer" } }).kind("Widget"), { schema: true }),
    );
    expect(text).toContain('"mode":{"type":"integer"}');
  });

  test("reach fixtures, and check --old through shapes.json", async () => {
    const [omitted, fast, safe] = [{}, { mode: "fast" }, { mode: "safe" }].map((spec) => widget(spec));
    const fixed = ruleOn(
      Widget,
      ({ spec }, { old }) => forbid(has(old.spec.mode).and(not(same(spec.mode, old.spec.mode))), "changed", spec.mode),
      [passes("omitted", omitted, { old: fast }), flags("from the default", safe, "changed", { old: omitted })],
    );
    const built = new BuiltPack(packOf([fixed]));
    expect(failuresOf(built)).toEqual([]);

    const policies = Object.fromEntries(
      [...baseFiles(built.emitted)].map(([name, text]) => [`policies/${name}`, text]),
    );
    const folder = folderOf({ ...policies, "omitted.yaml": [omitted], "fast.yaml": [fast], "safe.yaml": [safe] });
    const verdictOf = async (old) => {
      const options = { policies: [join(folder, "policies")], old: [join(folder, old)] };
      return (await checkFiles([join(folder, "omitted.yaml")], options)).results[0].verdict;
    };
    expect([await verdictOf("fast.yaml"), await verdictOf("safe.yaml")]).toEqual(["allow", "deny"]);
  });
});
