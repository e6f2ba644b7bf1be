// `deno task compile [OUTPUT]`: one executable that needs neither Node nor npm. It is tried before it is called done.
import { resolve } from "node:path";

const output = resolve(Deno.args[0] ?? "out/anchor");
const scratch = Deno.makeTempDirSync();

function run(what: string, program: string, args: string[], cwd?: string): void {
  if (new Deno.Command(program, { args, cwd, stdout: "inherit", stderr: "inherit" }).outputSync().success) return;
  throw new Error(`${what} failed.`);
}

try {
  // Outside the checkout, or Deno would embed all of node_modules.
  run("Bundling", Deno.execPath(), ["run", "-A", "scripts/build.ts", `${scratch}/dist`]);
  const flags = ["--allow-all", "--no-config", "--no-lock", "--no-check", "--unstable-no-legacy-abort"];
  run("Compiling", Deno.execPath(), [
    "compile",
    "--quiet",
    ...flags,
    `--v8-flags=${Deno.readTextFileSync("bin/serve.v8-flags").match(/^--.*/gm)!.join(",")}`,
    "--include",
    "dist",
    "--output",
    output,
    "dist/main.js",
  ], scratch);
  for (const args of [["init", "--yes"], ["task", "show"]]) {
    run(`The compiled "anchor ${args.join(" ")}"`, output, args, scratch);
  }
  console.log(`Compiled and tried ${output}`);
} catch (error) {
  console.error((error as Error).message);
  Deno.exitCode = 1;
} finally {
  Deno.removeSync(scratch, { recursive: true });
}
