// Runs oidc-provider for one Spile. It prints its issuer, and is down until it reads Spile's address.
// Its pages are replaced, because the built-in ones load fonts from the internet.
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const { default: Provider } = await import(pathToFileURL(process.argv[2]));
const groups = { ada: ["spile-admins"], vera: ["staff", "loaders"], nemo: ["canteen"] };
const page = (body) => `<!doctype html><title>Provider</title><link rel="icon" href="data:,">${body}`;

let serve = (request, response) => response.writeHead(503).end();
const server = createServer((request, response) => serve(request, response)).listen(0, "127.0.0.1");
await once(server, "listening");
// To a browser, localhost is another site than Spile's 127.0.0.1.
const issuer = `http://localhost:${server.address().port}`;
console.log(issuer);
const spile = String(await once(process.stdin, "data")).trim();
process.stdin.on("end", () => process.exit());

const provider = new Provider(issuer, {
  clients: [{
    client_id: "spile",
    client_secret: process.argv[3],
    redirect_uris: [`${spile}/sign-in/callback`],
    post_logout_redirect_uris: [`${spile}/sign-in`],
  }],
  jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
  cookies: { keys: [randomUUID()] },
  pkce: { required: () => true },
  claims: { profile: ["preferred_username"], groups: ["groups"] },
  findAccount: (_, id) => ({ accountId: id, claims: () => ({ sub: id, preferred_username: id, groups: groups[id] }) }),
  renderError: (context, error) => { context.body = page(JSON.stringify(error)); },
  features: {
    devInteractions: { enabled: false },
    rpInitiatedLogout: {
      logoutSource: (context, form) => { context.body = page(`${form}<button id="leave" form="op.logoutForm" name="logout" value="yes">Leave</button>`); },
    },
  },
});

async function interact(request, response) {
  const { params } = await provider.interactionDetails(request, response);
  if (request.method === "GET") {
    return response.writeHead(200, { "Content-Type": "text/html" }).end(page(`<form method="post"><input id="login" name="login"></form>`));
  }
  const accountId = new URLSearchParams(await text(request)).get("login");
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  return provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
}

const protocol = provider.callback();
serve = (request, response) => (request.url.startsWith("/interaction/") ? interact : protocol)(request, response);
console.log("ready");
