import { NEWEST_KUBERNETES } from "../../src/cel/index.ts";
import { newestServer } from "../../src/testing/api-server-binaries.ts";

/** 1.34, unless a newer kube-apiserver is on `PATH`. */
export const newest = await newestServer("1.30", NEWEST_KUBERNETES);
