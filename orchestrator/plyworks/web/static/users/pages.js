// What this folder adds to the shell.

import { isAdmin, session } from "../shell/user.js";

// One person alone finds the page through the cluster's.
export const links = [{ label: "Users", href: "#/users", order: 70, isShown: () => isAdmin() && session.has_users }];

export const pages = [{ path: "/users", load: () => import("./list.js"), right: "administer" }];

export const styles = ["users/users.css"];
