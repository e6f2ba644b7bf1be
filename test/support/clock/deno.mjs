// Loaded before the CLI. The file that TEST_CLOCK names holds how far the clock is ahead, in milliseconds.
const realNow = Date.now;
Date.now = () => realNow() + Number(Deno.readTextFileSync(Deno.env.get("TEST_CLOCK")));
