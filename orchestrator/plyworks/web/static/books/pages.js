// What this folder adds to the shell.

export const links = [{ label: "Books", href: "#/books", order: 40 }];

export const pages = [
  { path: "/books", load: () => import("./list.js") },
  { path: "/books/new", load: () => import("./keep.js"), right: "submit" },
];

export const styles = ["books/books.css"];
