// Each real agent, on endpoints that do not speak its protocol and on a model that writes its calls as text.
import { beforeAll, describe, expect, test } from "vitest";
import { headlessCommand } from "../../src/agents/recipes.ts";
import { execWithSpec, installAgents, RENEW, RENEW_PROMPT, renewProject, runIsolated } from "./harness.ts";

function asQwenXml({ name, input }) {
  const parameters = Object.entries(input).map(([key, value]) => `<parameter=${key}>\n${value}\n</parameter>\n`);
  return `I will edit it.\n\n<function=${name}>\n${parameters.join("")}</function>\n</tool_call>`;
}

/** The two requests of a run in which the model's first reply is `reply(edit)`. */
async function requestsOfEdit(agent, reply, options) {
  using project = renewProject();
  const run = await runIsolated(project, {
    argv: execWithSpec(headlessCommand(agent)),
    input: RENEW_PROMPT,
    replies: [reply(RENEW[agent](project.path("a.txt"))), "Done."],
    ...options,
  });
  expect([run.code, project.read("a.txt"), run.requests.length], run.stdout + run.stderr).toEqual([0, "new\n", 2]);
  return run.requests;
}

beforeAll(installAgents);

describe.each(Object.keys(RENEW))("%s edits a file", (agent) => {
  const reasoned = (edit) => ({ reasoning: "One word changes.", tools: [edit] });

  test("through an endpoint that speaks only Responses", async () => {
    const [, { protocol, body }] = await requestsOfEdit(agent, reasoned, {
      protocols: ["responses"],
      endpoint: { model: "gpt-6.3-astra" },
    });
    expect(protocol).toBe("responses");
    expect(body.input.map(({ type }) => type)).toContain("function_call_output");
    // OpenCode does not return `reasoning_details`.
    expect(body.input.some(({ encrypted_content }) => encrypted_content === "gAAAA")).toBe(agent !== "opencode");
  });

  test("through an endpoint that speaks only Messages, with its prompt cached", async () => {
    const [, { protocol, body }] = await requestsOfEdit(agent, reasoned, {
      protocols: ["messages"],
      endpoint: { model: "claude-opus-5-6" },
    });
    const sent = JSON.stringify(body.messages);
    expect(protocol).toBe("messages");
    expect(sent).toContain('"tool_result"');
    expect(sent).toContain('"cache_control"');
    expect(sent.includes('"signature":"c2lnbmVk"')).toBe(agent !== "opencode");
  });

  test("with a call that the model wrote as text", async () => {
    const [, { body }] = await requestsOfEdit(agent, asQwenXml);
    expect(JSON.stringify(body)).not.toContain("<function=");
  });
});
