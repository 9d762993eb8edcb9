import { testPack } from "vapsmith/vitest";
import config from "../../vapsmith.config.ts";

for (const pack of config.packs) testPack(pack, { ...config, coverage: true, mutantsKilled: 0.9 });
