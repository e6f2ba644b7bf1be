import { expect, test } from "vitest";
import { EVERY_CALL } from "../support/sdk-calls.ts";
import { onBothRuntimes } from "../support/suite.ts";

const words = (count) => "word ".repeat(count).trim();
const ask = (content, fields = {}) => ({ messages: [{ role: "user", content }], ...fields });
const windowOf = (max_context, quirks = {}) => [{ name: "local", quirks: { max_context, ...quirks } }];

onBothRuntimes((setUp) => {
  test.each(EVERY_CALL)("%s, %s: a prompt past the window never reaches the model", async (_, __, call) => {
    const { proxy, model, task } = await setUp(undefined, [...windowOf(1000), { name: "big", tier: "frontier" }]);
    const error = await call(proxy, task, "executor", words(1200)).catch((error) => error);
    expect(error.status).toBe(400);
    expect(error.headers.get("x-anchor-verdict")).toBe("failed-budget");
    expect(error.error.error ?? error.error).toMatchObject({
      code: "context_length_exceeded",
      message: expect.stringMatching(/^prompt is too long: 12\d\d tokens > 1000 maximum/),
    });
    expect(model.requests).toEqual([]);
  });

  test("the window is the smaller of the endpoint's and the task's, and with neither there is no gate", async () => {
    const { proxy, task } = await setUp(undefined, [...windowOf(1000), { name: "open", tier: "frontier" }]);
    const statusOf = async (model, count) => (await proxy.chat(task, ask(words(count), { model }))).status;
    expect(await statusOf("open", 100_000)).toBe(200);
    await proxy.api("PUT", `/tasks/${task}`, { context_window: 500 });
    expect([await statusOf("local", 400), await statusOf("local", 600), await statusOf("open", 600)]).toEqual([
      200,
      400,
      400,
    ]);
    await proxy.api("PUT", `/tasks/${task}`, { context_window: 5000 });
    expect([await statusOf("local", 1200), await statusOf("open", 1200)]).toEqual([400, 200]);
    expect((await proxy.task(task)).next).toMatchObject({ action: "continue", failures: 0 });
  });

  test("a prompt goes to an endpoint of its tier that fits, and a refusal names one that would", async () => {
    const { proxy } = await setUp(undefined, [
      ...windowOf(1000),
      { name: "heavy", tier: "executor-heavy", quirks: { max_context: 2000 } },
      { name: "big", tier: "reasoner", quirks: { max_context: 4000 } },
    ]);
    const send = (count, headers = {}) => proxy.chat(null, ask(words(count)), { headers });
    const servedBy = async (count, headers) => (await send(count, headers)).headers["x-anchor-endpoint"];
    expect(await servedBy(900)).toBe("local");
    expect(await servedBy(1500)).toBe("heavy");
    expect(await servedBy(900, { "x-anchor-min-window": "1200" })).toBe("heavy");
    expect(await servedBy(900, { "x-anchor-min-window": "3000" })).toBe("local");
    expect((await send(3000)).body.error.message).toContain('It would fit the endpoint "big" (tier reasoner).');
    expect((await send(5000)).body.error.message).not.toContain("would fit");
    const counted = await proxy.api("POST", "/v1/messages/count_tokens", ask("Hi", { model: "executor" }));
    expect(counted.headers["x-anchor-window"]).toBe("2000");
  });

  test("tools and tool results count, and an image's base64 does not", async () => {
    const { proxy } = await setUp(undefined, windowOf(3000));
    const statusOf = async (fields) =>
      (await proxy.api("POST", "/v1/messages", { model: "local", max_tokens: 9, ...fields })).status;
    const image = { type: "image", source: { type: "base64", media_type: "image/png", data: "QUJD".repeat(100_000) } };
    expect(await statusOf(ask([image]))).toBe(200);
    expect(await statusOf(ask([{ type: "tool_result", tool_use_id: "t", content: [image] }]))).toBe(200);
    expect(await statusOf(ask([{ type: "tool_result", tool_use_id: "t", content: words(4000) }]))).toBe(400);
    expect(await statusOf(ask("Hi", { tools: [{ name: "t", description: words(4000) }] }))).toBe(400);
    expect(await statusOf(ask("Hi", { system: [{ type: "text", text: words(4000) }] }))).toBe(400);
  });

  test.each([
    { type: "image_generation_call", result: "QUJD".repeat(100_000) },
    { role: "user", content: [{ type: "audio_url", audio_url: { url: "QUJD".repeat(100_000) } }] },
    { role: "user", content: [{ type: "input_file", file_data: "QUJD".repeat(1_000_000) }] },
  ])("nor does that of other media (%#)", async (item) => {
    const { proxy } = await setUp(undefined, windowOf(3000));
    expect((await proxy.api("POST", "/v1/responses", { model: "local", input: [item] })).status).toBe(200);
  });

  test("the output cap is lowered to what is left and to the ceiling, and otherwise left alone", async () => {
    const { proxy, model, task } = await setUp(undefined, windowOf(1000));
    const sent = async (fields) => (await proxy.chat(task, ask(words(492), fields)), model.requests.at(-1).body);
    expect((await sent({ max_tokens: 128_000 })).max_tokens).toBe(450);
    expect((await sent({ max_tokens: 100 })).max_tokens).toBe(100);
    expect(await sent({})).not.toHaveProperty("max_tokens");

    await proxy.api("PUT", `/tasks/${task}`, { output_ceiling: 50 });
    expect((await sent({})).max_tokens).toBe(50);
    expect(await sent({ max_completion_tokens: 300, n_predict: -1 })).toMatchObject({
      max_completion_tokens: 50,
      n_predict: 50,
    });
  });

  test("an agent's large output cap is lowered to the most that the endpoint takes", async () => {
    const { proxy, model } = await setUp(undefined, windowOf(200_000, { max_output: 8192 }));
    await proxy.chat(null, { max_tokens: 128_000 });
    expect(model.requests[0].body.max_tokens).toBe(8192);
  });

  test("quirks name the field that caps output, and a floor for it", async () => {
    const { proxy, model } = await setUp(
      undefined,
      windowOf(9000, { output_cap_field: "max_tokens", min_completion_tokens: 500 }),
    );
    await proxy.chat(null, { max_completion_tokens: 10 });
    expect(model.requests[0].body).toEqual({ model: "local-model", messages: expect.anything(), max_tokens: 500 });
  });

  test.each([
    [400, { error: { type: "exceed_context_size_error", message: "too big", n_prompt_tokens: 2100, n_ctx: 2048 } }],
    [400, {
      object: "error",
      message: "This model's maximum context length is 2048 tokens. However, you requested 2100 tokens.",
    }],
    [400, [{
      error: { message: "The input token count (2100) exceeds the maximum number of tokens allowed (2048)." },
    }]],
    [500, { error: { type: "internal_error", message: "prompt is too long: 2100 tokens > 2048 maximum" } }],
  ])("an upstream's own overflow is failed-budget too, and is not retried (%#)", async (status, body) => {
    const { proxy, model } = await setUp(() => ({ status, body }), [{ name: "local" }, { name: "peer" }]);
    expect(await proxy.chat(null)).toMatchObject({
      status: 400,
      headers: { "x-anchor-verdict": "failed-budget" },
      body: {
        error: {
          code: "context_length_exceeded",
          message: expect.stringMatching(/^prompt is too long: 2100 tokens > 2048 maximum/),
        },
      },
    });
    expect(model.requests).toHaveLength(1);
  });
});
