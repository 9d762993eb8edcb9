import { readFileSync } from "node:fs";
import { validateHeaderValue, type OutgoingHttpHeaders } from "node:http";
import type { RequestOptions } from "node:https";
import { InputError } from "../errors.ts";
import { PluginError, runPlugin, type Credential } from "./credential-plugin.ts";
import type { Kubeconfig } from "./kubeconfig.ts";

/** Says who sends a request. */
export class Credentials {
  /** Shared by requests that are under way together, so that the plugin runs once for them all. */
  #login?: Promise<Credential>;
  #last?: Credential;

  constructor(
    private readonly kubeconfig: Kubeconfig,
    private readonly server: string,
  ) {}

  /** Called for every request, since tokens are renewed. Returns what to call if the server rejects them. */
  async applyTo(options: RequestOptions & { headers: OutgoingHttpHeaders }): Promise<() => void> {
    const { config, plugin, tokenFile, impersonation } = this.kubeconfig;
    try {
      if (this.#last && this.#last.expires <= Date.now()) this.#forget(this.#last);
      const credential =
        plugin && (await (this.#login ??= runPlugin(plugin, options.signal).then((given) => (this.#last = given))));
      // Before the library builds the agent of a proxy, which takes the certificate from here.
      if (credential?.cert) Object.assign(options, { cert: credential.cert, key: credential.key });
      await config.applyToHTTPSOptions(options);
      const token = tokenFile === undefined ? credential?.token : readFileSync(tokenFile, "utf8").trim();
      Object.assign(options.headers, impersonation, token && { Authorization: `Bearer ${token}` });
      for (const [name, value] of Object.entries(options.headers)) validateHeaderValue(name, String(value));
      return () => this.#forget(credential);
    } catch (error) {
      options.signal?.throwIfAborted();
      const problem = `there are no credentials for the user "${config.getCurrentUser()?.name}": ${this.#causeOf(error)}`;
      throw new InputError(this.server, problem.replace(/[\s\p{Cc}]+/gu, " ").trim());
    }
  }

  #forget(credential: Credential | undefined): void {
    if (credential === this.#last) this.#login = this.#last = undefined;
  }

  /** Any other message may quote a token. */
  #causeOf(error: unknown): string {
    if (error instanceof PluginError) return error.message;
    const { code, path } = error as NodeJS.ErrnoException;
    if (code && path) return `${path} cannot be read (${code})`;
    return this.server.startsWith("http:") && !this.kubeconfig.config.getCurrentCluster()?.skipTLSVerify
      ? "plain HTTP needs insecure-skip-tls-verify in the kubeconfig"
      : "its entries in the kubeconfig are not usable";
  }
}
