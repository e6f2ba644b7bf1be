// Which files hold secrets, going by their names. Anchor never sends one to a model, snapshots it or commits it.

/** ".env", ".env.production", "prod.env", ".envrc", ".dev.vars" */
const ENV_FILE = /^\.env(?:[.\-_].*)?$|\.env$|^\.envrc$|^\.dev\.vars(?:\..*)?$|^\.flaskenv$/;
/** "id_rsa", "id_ed25519_work", "ssh_host_rsa_key", "server.key", "release.keystore" */
const PRIVATE_KEY =
  /^id_(?:rsa|dsa|ecdsa|ed25519)[\w-]*(?:\.(?:bak|old))?$|^ssh_host_\w+_key$|\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx)$/;
/** "secrets.json", "secrets.prod.yaml", "client_secret_123.json", "service-account.json", but not "secrets.ts" */
const SECRET_DATA =
  /^(?:.*[._-])?(?:secrets?|credentials?|service[_-]?account(?:[_-]?key)?)(?:[._-].*)?\.(?:json|ya?ml|toml|ini|conf|cfg|properties|tfvars)$|^\.?(?:secrets|credentials)$|\.secrets?$/;
/** Where tools keep their logins and their state. */
const TOOL_FILE =
  /^(?:[._]netrc|\.pgpass|\.pypirc|\.git-credentials|\.htpasswd|\.vault-token)$|\.tfstate(?:\.backup)?$/;
const TOOL_PATH = /(?:^|\/)(?:\.(?:ssh|gnupg)\/|\.(?:aws\/credentials|docker\/config\.json|kube\/config)$)/;
/** A file that shows the form of a secret one: ".env.example", "secrets.sample.json". */
const EXAMPLE = /(?:^|[._-])(?:examples?|samples?|templates?|tmpl|dist|defaults|schema|pub)(?:[._-]|$)/;
/** Code and prose about secrets: ".env.d.ts", ".env.md". */
const SOURCE = /\.(?:[cm]?[jt]sx?|py|rb|go|rs|md)$/;

/** Whether a secret file is one that sets variables. */
export function isEnvFile(path: string): boolean {
  return ENV_FILE.test(path.slice(path.lastIndexOf("/") + 1).toLowerCase());
}

/** Whether a file is a secret by its name. `path` has forward slashes. */
export function isSecretFile(path: string): boolean {
  const lower = path.toLowerCase();
  const name = lower.slice(lower.lastIndexOf("/") + 1);
  if (EXAMPLE.test(name) || SOURCE.test(name)) return false;
  return TOOL_PATH.test(lower) || [ENV_FILE, PRIVATE_KEY, SECRET_DATA, TOOL_FILE].some((kind) => kind.test(name));
}
