import type { Command } from "commander";

export function registerInit(program: Command): void {
  program
    .command("init")
    .description("Start a project with one rule and its fixtures; no file is overwritten")
    .argument("[folder]", "where", ".")
    .action(async (folder: string) => {
      const { initProject } = await import("../commands/init.ts");
      const { printable } = await import("../report/printable.ts");
      const files = initProject(folder);
      for (const { file, isWritten } of files) console.log(`${isWritten ? "wrote" : "kept "} ${printable(file)}`);
      console.log("\nNext: `npx vapsmith test` runs the fixtures, and `npx vapsmith build` writes the manifests.");
    });
}
