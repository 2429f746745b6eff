import { basename } from "node:path";

const environmentFile = /^\.env(rc)?$|^\.env[.-]|\.env$/i;
const template = /[.-](example|sample|template|dist|defaults)(\.env)?$|^(example|sample|template)\.env$/i;
const credentialFile =
  /^(\.netrc|\.pypirc|\.pgpass|\.git-credentials|\.htpasswd|pip\.conf|\.dev\.vars|id_(rsa|dsa|ecdsa|ed25519)(_sk)?)$|\.(p12|pfx|jks|keystore|ppk|key|tfstate)$|^(credentials|secrets?)\.(json|ya?ml|toml)$/i;
const secretFolder = /^\.(ssh|aws|gnupg|kube|docker|azure|envs|secrets)$/;

/** Files that often hold nothing secret, such as a list of public certificates, are judged by what is in them. */
const secretContent: readonly (readonly [RegExp, RegExp])[] = [
  [/\.(pem|p8|asc|crt)$|(^|[_.-])(key|rsa|ed25519)$|(service.?account|credential|key|secret).*\.json$/i, /PRIVATE KEY/],
  [/^\.(npmrc|yarnrc(\.yml)?)$/, /_auth|_password|authToken|authIdent/i],
];

export function isSecretFolder(name: string): boolean {
  return secretFolder.test(name);
}

/** For a file that no walk has come upon: the folders above it count too. */
export function isSecretPath(path: string, read: () => string): boolean {
  return path.split("/").slice(0, -1).some(isSecretFolder) || isSecretFile(path, read);
}

export function isSecretFile(path: string, read: () => string): boolean {
  const name = basename(path);
  if (environmentFile.test(name)) return !template.test(name);
  if (credentialFile.test(name)) return true;
  return secretContent.some(([named, holds]) => named.test(name) && holds.test(read()));
}

/**
 * Suites that test TLS or `.env` loading ship throwaway keys with their tests, benchmarks or examples. In a repository the sign is that
 * the file is committed; a plain folder gives no such sign, so there a `.env` stays hidden.
 */
export function isTestFixture(path: string, committed: boolean | undefined): boolean {
  const isKey = !environmentFile.test(basename(path));
  if (/(^|\/)(tests?|__tests__|testdata|fixtures)\//.test(path)) return committed ?? isKey;
  return isKey && committed === true && /(^|\/)(bench(marks?)?|examples?|samples?|specs?)\//.test(path);
}
