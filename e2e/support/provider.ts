// A real OpenID Connect provider on the loopback interface, with a sign-in form of our own.
import { generateKeyPairSync } from "node:crypto";
import { createServer } from "node:http";
import Provider from "oidc-provider";
import { listen } from "./proxy.ts";

/** Has characters that HTTP Basic needs encoded. */
export const CLIENT_SECRET = "planted+client:secret/%";

export type People = Record<string, { preferred_username: string; groups: string[] }>;

/** `people` is read at each sign-in, by subject. Returns the issuer. */
export async function startProvider(consoleUrl: string, people: People) {
  const server = createServer();
  const issuer = `http://localhost:${await listen(server)}`;
  const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
  const provider = new Provider(issuer, {
    clients: [{ client_id: "queuewright", client_secret: CLIENT_SECRET, redirect_uris: [`${consoleUrl}/signed-in`] }],
    jwks: { keys: [key] },
    pkce: { required: () => true },
    claims: { openid: ["sub"], profile: ["preferred_username"], groups: ["groups"] },
    features: { devInteractions: { enabled: false } },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...people[sub] }) }),
  });
  const protocol = provider.callback();
  server.on("request", async (request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? "", issuer);
    if (!pathname.startsWith("/interaction/")) return protocol(request, response);
    const accountId = searchParams.get("subject");
    if (accountId === null)
      return response.setHeader("content-type", "text/html").end('<form><input name="subject" aria-label="Subject">');
    if (!people[accountId]) return provider.interactionFinished(request, response, { error: "access_denied" });
    const grant = new provider.Grant({ accountId, clientId: "queuewright" });
    grant.addOIDCScope("openid profile groups");
    const consent = { grantId: await grant.save() };
    return provider.interactionFinished(request, response, { login: { accountId }, consent });
  });
  return issuer;
}
