import { expect, onTestFinished, test, vi } from "vitest";
import { REGISTRY_FILE, watchRegistry } from "../../src/host/registry-file.ts";
import { Project } from "../support/project.ts";

const fleetOf = (name) => ({ [REGISTRY_FILE]: `endpoints: [{name: ${name}, base_url: "http://127.0.0.1:1/v1"}]` });

test("a change is still noticed after the clock has been set back", async () => {
  using project = new Project(fleetOf("old"));
  const registry = watchRegistry(project.root, undefined, () => {});
  const earlier = vi.spyOn(Date, "now").mockReturnValue(Date.now() - 3_600_000);
  onTestFinished(() => earlier.mockRestore());
  project.write(fleetOf("changed"));
  await expect.poll(() => registry.current().endpoints[0].name, { timeout: 10_000 }).toBe("changed");
});
