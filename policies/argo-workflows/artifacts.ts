import {
  allOf,
  anyOf,
  check,
  flags,
  forbid,
  has,
  isSet,
  listOf,
  msg,
  not,
  passes,
  rule,
  text,
  when,
  type Checks,
  type List,
} from "vapsmith";
import { ofType } from "./samples.ts";
import type { Artifact, ArtifactLocation, Template, WorkflowSpec } from "./shapes.generated.ts";
import {
  allTemplates,
  hasTag,
  isLeaf,
  isValidated,
  orTag,
  whereUsed,
  workflowSpecs,
  type TemplateType,
} from "./workflow.ts";

const source = "workflow/validate/validate.go: validateInputs, validateOutputs";

const eachArtifact = (spec: WorkflowSpec, checks: (artifact: Artifact, template: Template) => Checks): Checks =>
  allTemplates(spec)
    .flatMap((template) =>
      template.inputs.artifacts
        .concat(template.outputs.artifacts.filter(() => isValidated(template, spec)))
        .map((artifact) => ({ artifact, template })),
    )
    .shared("artifacts")
    .each((found) => checks(found.artifact, found.template));

/** The places whose store Argo checks. Elsewhere a key alone is normal. */
const locationsOf = (spec: WorkflowSpec): List<Artifact | ArtifactLocation> =>
  allTemplates(spec)
    .flatMap((template) =>
      template.inputs.artifacts.concat(listOf(template.archiveLocation).filter(() => isValidated(template, spec))),
    )
    .shared("locations");

const taking = (artifact: object, type: TemplateType = "container"): object =>
  ofType(type, { inputs: { artifacts: [{ name: "a", optional: true, ...artifact }] } });
const giving = (artifact: object, type: TemplateType = "container"): object =>
  ofType(type, { outputs: { artifacts: [{ name: "a", ...artifact }] } });

const artifactPathRequired = rule({
  id: "artifact-path-required",
  description: "An artifact of a template that does work itself has a path.",
  source,
  on: workflowSpecs,
  check: (spec) =>
    eachArtifact(spec, ({ path }, template) =>
      forbid(allOf(path.isEmpty(), isLeaf(template)), "is required; say where the file is in the container"),
    ),
  fixtures: [
    flags("an optional input", taking({}), "inputs.artifacts[a].path: is required"),
    flags("an output", giving({}, "script"), "outputs.artifacts[a].path: is required"),
    passes("a path", taking({ path: "/a" })),
    ...(["steps", "dag", "suspend"] as const).map((type) => passes(type, taking({}, type))),
  ],
});

const artifactPathLeafOnly = rule({
  id: "artifact-path-leaf-only",
  description: "An artifact of a steps, dag or suspend template has no path.",
  source,
  on: workflowSpecs,
  check: (spec) =>
    eachArtifact(spec, ({ path }, template) =>
      forbid(allOf(isSet(path), not(isLeaf(template))), "is not for steps, dag or suspend templates; remove it"),
    ),
  fixtures: [
    ...(["steps", "dag", "suspend"] as const).map((type) =>
      flags(type, taking({ path: "/a" }, type), "path: is not for"),
    ),
    flags("an output", giving({ path: "/a" }, "dag"), "outputs.artifacts[a].path"),
    passes("a container", taking({ path: "/a" })),
    passes("no path", taking({}, "dag")),
  ],
});

const artifactPathTraversal = rule({
  id: "artifact-path-traversal",
  description: "An artifact's path does not leave a directory through `..`.",
  source: "pkg/apis/workflow/v1alpha1/workflow_types.go: CleanPath",
  on: workflowSpecs,
  check: (spec) =>
    eachArtifact(spec, ({ path }) => {
      const left = path.plus("/").find("[^/]*/[.][.]/").before("/");
      const mayReturn = path.after("/..").contains(text`/${left}/`);
      return when(
        path.contains("/.."),
        check(
          anyOf(left.in(["", ".."]), mayReturn, hasTag(path)),
          msg`"${path}" leaves the directory ${left}; write the path without ".."`,
        ),
      );
    }),
  fixtures: [
    ...["/tmp/../etc/passwd", "/tmp/a/..", "a/b/../b", "a/b/../../c", "a/b/../ab/c"].map((path) =>
      flags(path, taking({ path }), `path: "${path}" leaves the directory`),
    ),
    ...["/tmp/a", "a/b/../b/c", "../a", "../../a", "/../a", "a/..b", "a/{{workflow.name}}/../b"].map((path) =>
      passes(path, giving({ path })),
    ),
  ],
});

const inputArtifactNoFrom = rule({
  id: "input-artifact-no-from",
  description: "An input artifact has no `from`.",
  source,
  on: workflowSpecs,
  check: (spec) =>
    allTemplates(spec).each(({ inputs }) =>
      inputs.artifacts.each(({ from }) => forbid(isSet(from), "is not for inputs; move it to the caller's arguments")),
    ),
  fixtures: [
    flags("an input", taking({ path: "/a", from: "b" }), "inputs.artifacts[a].from: is not for inputs"),
    passes("an input without it", taking({ path: "/a" })),
    passes("an output", giving({ from: "b" }, "dag")),
  ],
});

const artifactGitRepo = rule({
  id: "artifact-git-repo",
  description: "A `git` input or archive location names its repository.",
  source: "workflow/validate/validate.go: validateArtifactLocation",
  on: workflowSpecs,
  check: (spec) => locationsOf(spec).each(({ git }) => when(has(git), check(isSet(git.repo), "is required"))),
  fixtures: [
    flags("an input", taking({ path: "/a", git: { revision: "main" } }), "inputs.artifacts[a].git.repo: is required"),
    flags("the archive", ofType("container", { archiveLocation: { git: {} } }), "archiveLocation.git.repo"),
    passes("a repository", taking({ path: "/a", git: { repo: "https://example.com/a.git" } })),
    passes("another store", taking({ path: "/a", s3: { key: "a" } })),
    passes("an output", giving({ path: "/a", git: {} })),
  ],
});

const key = { name: "kerberos", key: "a" };
const kerberos = { hdfsUser: "", krbServicePrincipalName: "hdfs", krbConfigConfigMap: key };
const keytab = { ...kerberos, krbKeytabSecret: key, krbUsername: "argo", krbRealm: "EXAMPLE" };
const fromHdfs = (hdfs: object): object =>
  taking({ path: "/a", hdfs: { addresses: ["hdfs:8020"], path: "/a", hdfsUser: "argo", ...hdfs } });

const artifactHdfs = rule({
  id: "artifact-hdfs",
  description: "An `hdfs` input or archive location has addresses, an absolute path and a complete way to log in.",
  source: "workflow/artifacts/hdfs/hdfs.go: ValidateArtifact",
  on: workflowSpecs,
  check: (spec) =>
    locationsOf(spec).each(({ hdfs }) => {
      const usesKerberos = anyOf(has(hdfs.krbCCacheSecret), has(hdfs.krbKeytabSecret));
      const isComplete = allOf(
        isSet(hdfs.krbServicePrincipalName),
        has(hdfs.krbConfigConfigMap),
        has(hdfs.krbKeytabSecret).implies(allOf(isSet(hdfs.krbUsername), isSet(hdfs.krbRealm))),
      );
      return whereUsed(
        hdfs,
        check(isSet(hdfs.addresses), "is required"),
        check(hdfs.path.matches(orTag("^/")), msg`"${hdfs.path}" is no absolute path`),
        check(anyOf(isSet(hdfs.hdfsUser), usesKerberos), "is required, or krbCCacheSecret or krbKeytabSecret"),
        check(
          usesKerberos.implies(isComplete),
          "Kerberos needs krbServicePrincipalName and krbConfigConfigMap, and a keytab also krbUsername and krbRealm",
          hdfs,
        ),
      );
    }),
  fixtures: [
    flags("nothing", ofType("container", { archiveLocation: { hdfs: {} } }), [
      "archiveLocation.hdfs.addresses: is required",
      'hdfs.path: "" is no absolute path',
      "hdfs.hdfsUser: is required",
    ]),
    flags("a credential cache alone", fromHdfs({ krbCCacheSecret: key }), "hdfs: Kerberos needs"),
    ...["krbServicePrincipalName", "krbConfigConfigMap", "krbUsername", "krbRealm"].map((field) =>
      flags(`a keytab without ${field}`, fromHdfs({ ...keytab, [field]: null }), "Kerberos needs"),
    ),
    passes("a user, and a tag for the path", fromHdfs({ path: "{{workflow.name}}" })),
    passes("a credential cache", fromHdfs({ ...kerberos, krbCCacheSecret: key })),
    passes("a keytab", fromHdfs(keytab)),
    passes("another store", taking({ path: "/a", s3: { key: "a" } })),
  ],
});

export const artifactRules = [
  artifactPathRequired,
  artifactPathLeafOnly,
  artifactPathTraversal,
  inputArtifactNoFrom,
  artifactGitRepo,
  artifactHdfs,
];
