import { AnchorError } from "../base/errors.ts";

/** The check cannot start, or does not test this tree. That is no pass, and no model's failure. */
export class CannotCheck extends AnchorError {}
