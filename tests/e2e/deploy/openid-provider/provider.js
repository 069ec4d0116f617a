// Usage: node provider.js PORT REDIRECT_URL GROUPS_BY_ADDRESS
// A real OpenID provider with one client. Its form takes any address, and asks for no password.

import Provider from "oidc-provider";

const [port, redirect, people] = process.argv.slice(2);
const groups = JSON.parse(people);

const provider = new Provider(`http://localhost:${port}`, {
  clients: [{ client_id: "heartwatch", client_secret: "client-secret", redirect_uris: [redirect] }],
  claims: { email: ["email", "email_verified"], groups: ["groups"] },
  conformIdTokenClaims: false,
  cookies: { keys: ["provider-cookie-key"] },
  // Its own forms load a font from the Internet.
  features: { devInteractions: { enabled: false } },
  renderError: (context, error) => void (context.body = error),
  findAccount: (_context, email) => ({
    accountId: email,
    claims: () => ({ sub: email, email, email_verified: true, groups: groups[email] ?? [] }),
  }),
});

provider.use(async (context, next) => {
  if (!context.path.startsWith("/interaction/")) return next();
  const accountId = context.query.address;
  if (!accountId) {
    context.type = "html";
    // As at any provider, the form's action has no fragment.
    context.body = `<!doctype html><link rel="icon" href="data:,">
      <form action="${context.path}"><label>Address <input name="address"></label></form>`;
    return;
  }
  const grant = new provider.Grant({ accountId, clientId: "heartwatch" });
  grant.addOIDCScope("openid email groups");
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  context.redirect(await provider.interactionResult(context.req, context.res, result));
});

provider.listen(Number(port), "127.0.0.1");
