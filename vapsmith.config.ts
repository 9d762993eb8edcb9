import { defineConfig } from "vapsmith";
import { argoWorkflows } from "vapsmith/packs/argo-workflows";
export default defineConfig({ format: 1, packs: [argoWorkflows] });
