import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { ANCHOR } from "../support/project.ts";

/** A real client of `anchor mcp` in this project. Declare it with `await using`. */
export async function connectMcp(project, flags = []) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: ANCHOR, args: ["mcp", ...flags], cwd: project.root, env: project.env }),
  );
  return {
    client,
    async call(name, input = {}, options = undefined) {
      const { isError = false, content } = await client.callTool({ name, arguments: input }, options);
      return { isError, text: content[0].text };
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
}
