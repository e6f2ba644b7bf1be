// Stands in for undici's index, whose fetch, caches and mocks would add 50 ms to each command that calls a model.
const Dispatcher = require("../../node_modules/undici/lib/dispatcher/dispatcher.js");

// A proxy's tunnel is opened with this.
Dispatcher.prototype.connect = require("../../node_modules/undici/lib/api/api-connect.js");

exports.Agent = require("../../node_modules/undici/lib/dispatcher/agent.js");
exports.EnvHttpProxyAgent = require("../../node_modules/undici/lib/dispatcher/env-http-proxy-agent.js");
