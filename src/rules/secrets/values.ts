// Which values are secrets, going by the variable or the file that holds them.

/** "GITHUB_TOKEN", "PGPASSWORD", "aws_secret_access_key", "apiKey", "SMTP_PASS" */
const SECRET_NAME =
  /secret|passw(?:or)?d|passphrase|credential|(?:token|key|cookie)s?$|(?:^|_)(?:pass|pwd|pat|auth|dsn|salt|token|webhook)(?:_|$)/i;
/** A setting, even beside a word such as "token": "TOKEN_FILE", "SSH_AUTH_SOCK", "DB_HOST", "NEXT_PUBLIC_KEY". */
const SETTING_NAME =
  /(?:^|_)(?:file|path|dir|sock|env|host|hostname|port|region|level|locale|lang|tz|mode|name|user|username|version|model|type)$|^(?:old)?pwd$|(?:^|_)public_/i;
/** Stand-ins and everyday words. Blanking "postgres" would garble the output and hide nothing. */
const STAND_IN =
  /^(?:password|secret|postgres|example|changeme|default|testing|development|localhost|unused|undefined|required|disabled|(.)\1*|\d{1,7})$|^[$<[{%]\D.*[>\]}%]$|^\$[A-Z_]+$/i;
/** A word, a number, a path, or an address with nothing long in it: "production", "./data/app.db", "https://a.test/v1". */
const PLAIN_SETTING = /^(?:[a-z]{1,15}|[\d.]+|\.{0,2}\/[\w./-]*|\w+:\/\/[\w.:-]+(?:\/[\w.-]{0,19})*)$/i;
const MIN_LENGTH = 6;
const MIN_UNNAMED_LENGTH = 8;

export function isWorthHiding(value: string): boolean {
  return value.length >= MIN_LENGTH && !STAND_IN.test(value);
}

/** The secrets in one variable of the environment. Any variable may hold a URL with a password. */
export function secretsOfVariable(name: string, value: string): string[] {
  const isSecret = SECRET_NAME.test(name) && !SETTING_NAME.test(name);
  return [...passwordIn(value), ...(isSecret ? linesOf(value) : [])].filter(isWorthHiding);
}

/** The same for an entry of a secret file, where a value is a secret unless it is plainly a setting. */
function secretsOfEntry(name: string, value: string): string[] {
  const isSetting = SETTING_NAME.test(name) || value.length < MIN_UNNAMED_LENGTH || PLAIN_SETTING.test(value);
  const others = isSetting || URL_PASSWORD.test(value) ? [] : linesOf(value).filter(isWorthHiding);
  return [...secretsOfVariable(name, value), ...others];
}

/** `"name": "value"`, `name = 'value'` or `name: value`, as JSON, TOML, INI and YAML write them. */
const ENTRY = /(?<![\w-])([\w-]+)["']?[ \t]*[:=][ \t]*(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|([^\s{[|>"'][^\n]*))/g;
/** "password VALUE" in .netrc, and a line that is all key, as in id_rsa or master.key. */
const UNNAMED = /(?<=\bpassword )\S+|(?<=^[ \t]{0,20})[\w+/.-]{20,}={0,2}$/gm;

/** The secrets in a secret file of any format. */
export function secretsOfFile(text: string): string[] {
  const entries = [...text.replace(/^\w+:\/\/.*/gm, "").matchAll(ENTRY)].flatMap(([, name = "", ...forms]) =>
    secretsOfEntry(name, forms.join("").replaceAll("\\n", "\n").replace(/ #.*/, "").trim())
  );
  const unnamed = [...text.match(UNNAMED) ?? [], ...text.split("\n").flatMap(passwordIn)];
  return [...entries, ...unnamed.filter(isWorthHiding)];
}

const URL_PASSWORD = /:\/\/[^\s:/@]{0,200}:(\S{1,200})@/;

/** The password in a URL, as it is written and as a driver reads it. */
function passwordIn(value: string): string[] {
  const password = URL_PASSWORD.exec(value)?.[1];
  return password ? [password, new URLSearchParams(`=${password.replace(/[+&]/g, encodeURIComponent)}`).get("")!] : [];
}

/** Output is blanked line by line, and may be indented, so each line of a value is a secret of its own. */
function linesOf(value: string): string[] {
  return value.split("\n").map((line) => line.trim()).filter((line) => !line.startsWith("-----"));
}
