// The Worker, with a clock that a request to /clock?ahead=MILLISECONDS moves.
import worker from "./worker.js";

const realNow = Date.now;
let ahead = 0;
Date.now = () => realNow() + ahead;

export default {
  fetch(request, env, context) {
    const { pathname, searchParams } = new URL(request.url);
    if (pathname !== "/clock") return worker.fetch(request, env, context);
    ahead = Number(searchParams.get("ahead"));
    return new Response();
  },
};
