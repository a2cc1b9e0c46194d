// What this folder adds to the shell.

export const links = [{ label: "Leagues", href: "#/leagues", order: 45 }];

export const pages = [
  { path: "/leagues", load: () => import("./list.js") },
  { path: "/leagues/new/league", load: () => import("./create.js"), right: "submit" }, // A league may be named "new".
  { path: "/leagues/:name", load: () => import("./league.js") },
];

export const styles = ["leagues/leagues.css"];
