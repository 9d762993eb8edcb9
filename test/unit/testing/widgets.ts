import {
  check,
  definePack,
  edit,
  flags,
  forbid,
  loadShapes,
  msg,
  passes,
  rule,
  shapeRules,
  siteList,
  when,
} from "vapsmith";

const resource = { group: "example.com", version: "v1", hasStatusSubresource: true } as const;
const shapes = loadShapes<any, "Widget" | "Globe">({
  format: 1,
  kinds: {
    Widget: { ...resource, kind: "Widget", plural: "widgets", scope: "Namespaced", scalePath: ["spec", "replicas"] },
    Globe: { ...resource, kind: "Globe", plural: "globes", scope: "Cluster" },
  },
  types: {
    Widget: { apiVersion: "string", kind: "string", metadata: "Meta", spec: "Spec", status: "any" },
    Globe: { apiVersion: "string", kind: "string", metadata: "Meta", spec: "Spec", status: "any" },
    Meta: { name: "string" },
    Spec: { replicas: "integer", colour: "string", size: "integer", parts: "[]Part", tags: "{}string" },
    Part: { name: "string", size: "integer" },
  },
});
export const Widget = shapes.kind("Widget");
export const Globe = shapes.kind("Globe");

export const widget = (spec = {}, metadata = {}) => ({
  apiVersion: "example.com/v1",
  kind: "Widget",
  metadata: { name: "a", ...metadata },
  spec,
});
export const globe = (spec = {}) => ({ ...widget(spec), kind: "Globe" });

export const colours = siteList("colours", "Further colours.");
export const shades = siteList("shades", "Further shades.");

export const replicasLimit = rule({
  id: "replicas-limit",
  description: "A Widget has at most 5 replicas.",
  on: Widget,
  check: ({ spec }) => check(spec.replicas.lte(5), msg`${spec.replicas} is over 5`),
  fixtures: [
    flags("six", widget({ replicas: 6 }), "spec.replicas: 6 is over 5"),
    passes("five", widget({ replicas: 5 })),
    flags("scaled up", widget({ replicas: 7 }), "7 is over", { old: widget({ replicas: 1 }), subresource: "scale" }),
    passes("scaled to zero", widget({ replicas: 0 }), { old: widget({ replicas: 9 }), subresource: "scale" }),
    passes("an old fault", widget({ replicas: 9, size: 1 }), { old: widget({ replicas: 9 }) }),
    passes("a status write", edit(widget({ replicas: 9 }), { "status.ready": true }), {
      old: edit(widget({ replicas: 9 }), { "status.ready": false }),
      subresource: "status",
    }),
  ],
});

export const colourKnown = rule({
  id: "colour-known",
  description: "The colour is red, or one that the site adds.",
  on: [Widget, Globe],
  check: ({ spec: { colour } }) =>
    check(colour.in(["", "red"]).or(colour.in(colours), colour.in(shades)), msg`"${colour}" is no {{colour}}`),
  fixtures: [
    flags("teal", widget({ colour: "teal" }), '"teal" is no {{colour}}'),
    flags("a teal globe", globe({ colour: "teal" }), "teal", { old: globe({ colour: "red" }) }),
    passes("a globe that was teal", globe({ colour: "teal", size: 1 }), { old: globe({ colour: "teal" }) }),
    passes("red", widget({ colour: "red" })),
    passes("a colour of the site", widget({ colour: "teal" }), { siteLists: { colours: ["teal"] } }),
    passes("a shade of the site", widget({ colour: "dark" }), { siteLists: { shades: ["dark"] } }),
  ],
});

export const partNamed = rule({
  id: "part-named",
  description: "Every part has a name.",
  severity: "warn",
  on: Widget,
  check: ({ spec }) => spec.parts.each((part) => forbid(part.name.isEmpty(), "has no name")),
  fixtures: [
    flags("two without", widget({ parts: [{}, { name: "a" }, { size: 1 }] }), ["parts[0]", "parts[2]"]),
    passes("named", widget({ parts: [{ name: "a" }] })),
  ],
});

export const largeByStaff = rule({
  id: "large-by-staff",
  description: "In production, only staff make large Widgets.",
  on: Widget,
  check: ({ spec }, { namespace, request }) =>
    when(
      namespace.labels.get("tier").eq("production"),
      check(spec.size.lt(10).or(request.userInfo.groups.contains("staff")), "is too large for production"),
    ),
  fixtures: [
    flags("a guest", widget({ size: 10 }), "spec.size", { namespaceLabels: { tier: "production" } }),
    passes("staff", widget({ size: 10 }), {
      namespaceLabels: { tier: "production" },
      user: { username: "deployer", groups: ["staff"] },
    }),
    passes("a small one", widget({ size: 9 }), { namespaceLabels: { tier: "production" } }),
    passes("elsewhere", widget({ size: 10 })),
  ],
});

/** A small pack that uses every part of a fixture and of the output. */
export const widgets = definePack({
  name: "widgets",
  description: "Rules for tests.",
  skippable: true,
  siteLists: [colours, shades],
  rules: [...shapeRules(Widget), replicasLimit, colourKnown, partNamed, largeByStaff],
  fixtures: [passes("an empty Widget", widget())],
});
