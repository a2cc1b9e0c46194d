// A new token, which the server gives only once, and what to do with it.

import { h } from "../shell/dom.js";
import { session } from "../shell/user.js";
import { copyButton, notice } from "../shell/widgets.js";

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

/** @param {string} word */
const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** @param {string} token */
function workerCommand(token) {
  const address = new URL(".", location.href).href.replace(/\/$/, "");
  const pin = session.pin && location.protocol === "https:" ? `#sha256=${session.pin}` : "";
  return [
    `(umask 077; echo ${quoted(token)} > plyworks.token)`,
    `plyworks worker --server ${quoted(address + pin)} --token-file plyworks.token`,
  ].join("\n");
}

/** Why another machine could not use this page's address, if so. */
function addressWarning() {
  if (LOOPBACK.test(location.hostname)) {
    return "This address works only on the server’s own machine. For another, put in the server’s HTTPS address.";
  }
  return location.protocol === "https:"
    ? null
    : "A guest refuses plain HTTP. Start the server with --self-signed or --certificate, and put in that address.";
}

/**
 * @param {string} text
 * @param {string} label
 */
const copyable = (text, label) => [h("pre.secret.mono", text), h("div", copyButton(text, label))];

/**
 * @param {{name: string, role: string, token: string}} user
 * @param {() => void} onclick Called when the admin has taken the token.
 */
export function tokenCard({ name, role, token }, onclick) {
  const warning = addressWarning();
  const forAWorker = [
    h("p", "Run this on the machine that is lent. Add ", h("code.unbroken", "--shipped-code sandbox"), " to let it run shipped bots."),
    copyable(workerCommand(token), "Copy the command"),
    warning && notice(warning, "warn"),
  ];
  return h(
    "section.card.stack.new-token",
    h("h2", `The token of ${name}`),
    h("p.muted", "It is shown only now.", role !== "worker" && " It signs in here, and serves as PLYWORKS_TOKEN."),
    copyable(token, "Copy the token"),
    role === "worker" && forAWorker,
    h("div", h("button.primary", { onclick }, "Done")),
  );
}
