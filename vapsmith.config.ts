import { defineConfig } from "vapsmith";
import { argoRollouts } from "vapsmith/packs/argo-rollouts";
import { argoWorkflows } from "vapsmith/packs/argo-workflows";
import { elasticsearch } from "vapsmith/packs/elasticsearch";
import { gitlab } from "vapsmith/packs/gitlab";
import { podSecurity } from "vapsmith/packs/pod-security";

export default defineConfig({
  format: 1,
  name: "vapsmith",
  packs: [gitlab(), elasticsearch(), argoRollouts(), argoWorkflows(), podSecurity()],
  optIn: ["pod-security"],
});
