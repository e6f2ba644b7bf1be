// Stands in for the argument parser's copy of every built-in method, which takes 6 ms to make. This makes only those
// that it asks for, by names such as ObjectEntries, StringPrototypeSlice and ArrayPrototypePushApply.
module.exports = new Proxy({}, {
  get(_, name) {
    const [, type, isOnPrototype, initial, rest, takesList] = /^(Array|Object|String)(Prototype)?(\w)(\w+?)(Apply)?$/
      .exec(name);
    const method = (isOnPrototype ? globalThis[type].prototype : globalThis[type])[initial.toLowerCase() + rest];
    return isOnPrototype ? (takesList ? Function.apply : Function.call).bind(method) : method;
  },
});
