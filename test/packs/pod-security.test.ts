import { admissionOf } from "vapsmith/vitest";
import { expect, test } from "vitest";
import { podSecurity } from "../../policies/pod-security/index.ts";
import { restricted, workflowSpec, workload } from "../../policies/pod-security/samples.ts";

const admit = admissionOf(podSecurity);

function library(count: number, changes = {}) {
  const templates = Array.from({ length: count }, (_, index) => ({
    name: `step-${index}`,
    volumes: [{ name: `work-${index}`, emptyDir: {} }],
    container: {
      image: "registry.example.com/tools:1",
      securityContext: { runAsUser: 1000, capabilities: { drop: ["ALL"] } },
      volumeMounts: ["data", `work-${index}`].map((name) => ({ name, mountPath: `/${name}` })),
    },
  }));
  return workload("argoproj.io/v1alpha1", "WorkflowTemplate", workflowSpec({ templates, ...changes }));
}

test("a workflow of 900 templates, each with a volume, is judged in full", () => {
  expect(admit(library(900), restricted)).toBeAdmitted();
  const volumes = [{ name: "data", hostPath: { path: "/" } }];
  expect(admit(library(900, { volumes }), restricted)).toBeDeniedBy("volume-types", "spec.volumes[data].hostPath");
});
