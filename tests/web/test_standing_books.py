"""Standing books over HTTP, through `--server`, and on the page."""

import pytest

from plyworks.store.errors import FullBookError, UnknownBookError
from tests.support.clusters import eventually

BOOK = {"name": "web", "game": "kamisado", "depth": 1, "proof_nodes": 1, "positions": 4}
FAR = "g1g7 h8h5 d1d5"


@pytest.fixture(autouse=True)
def _without_books(server):
    yield
    for book in server.client.books():
        server.client.book(book["name"]).drop()


def test_a_book_is_kept_probed_fed_and_dropped_over_http(server):
    http = server.http
    kept = http.post("/api/books", json=BOOK).json()
    server.ended(kept["job"])
    assert [it["state"] for it in http.get("/api/books").json()["books"]] == ["full"]
    assert http.get("/api/books/web").json()["positions"] == 4
    assert http.get("/api/books/web/probe").json()["in_book"]
    assert http.get("/api/books/web/downloads/book.jsonl").text.count("\n") == 4
    full = http.post("/api/books/web/queue", json={"moves": FAR})
    assert (full.status_code, full.json()["code"]) == (422, "full_book")
    assert http.delete(f"/api/jobs/{kept['job']}").status_code == 422

    http.post("/api/books", json={"name": "web", "positions": 100_000})
    assert http.post("/api/books/web/queue", json={"positions": [FAR]}).json()["added"] == 1
    eventually(lambda: http.get("/api/books/web/probe", params={"moves": FAR}).json()["in_book"])
    assert http.delete("/api/books/web").status_code == 204
    assert http.get("/api/books/web/probe").status_code == 404


def test_a_client_gets_the_same_answers_and_errors_through_a_server(server, cluster):
    book = server.client.keep_book(**BOOK)
    book.job.wait()
    direct = cluster.client.book("web")
    assert (book.probe(), book.info()) == (direct.probe(), direct.info())
    with pytest.raises(FullBookError):
        book.queue(moves=FAR)
    with pytest.raises(UnknownBookError, match="did you mean 'web'"):
        server.client.book("webb")
    assert cluster.json("book", "probe", "web", "--server", server.url) == book.probe()
    players = [{"name": "a", "depth": 1, "book": "web"}, {"name": "b", "depth": 1}]
    fields = {"game": "kamisado", "openings": "web", "pairs": 1, "players": players}
    assert server.client.tournament(fields).result()["books"][0]["positions"] == 4


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("", {"game": "kamisado"}, "name is missing"),
        ("", BOOK | {"name": ["web"]}, "cannot be a book's name"),
        ("", BOOK | {"game": 7}, "game must"),
        ("", BOOK | {"engine": {"command": ["true"]}}, "not accepted over HTTP"),
        ("/web/queue", {"file": "lines.txt"}, "not accepted over HTTP"),
    ],
)
def test_bad_requests_are_refused(server, path, body, cause):
    response = server.http.post(f"/api/books{path}", json=body)
    assert response.status_code == 422 and cause in response.json()["error"]


@pytest.mark.extended
def test_a_book_is_kept_walked_and_fed_on_the_page(server, page):
    from playwright.sync_api import expect

    page.goto("#/books")
    page.get_by_role("link", name="Keep a book").click()
    page.get_by_label("Name", exact=True).fill("my book")
    page.get_by_label("Most positions").fill("1")
    page.get_by_label("Limit for each move").select_option("depth")
    page.get_by_label("Plies", exact=True).first.fill("1")
    page.get_by_text("proofs and weights").click()
    page.get_by_label("Proof nodes").fill("1")
    page.get_by_role("button", name="Keep the book").click()
    expect(page.get_by_text("cannot be a book's name")).to_be_visible()
    page.get_by_label("Name", exact=True).fill("web")
    page.get_by_role("button", name="Keep the book").click()
    card = page.get_by_role("region", name="web")
    expect(card.get_by_text("Full", exact=True)).to_be_visible()

    card.get_by_role("link", name="Explore").click()
    page.locator(".valued-moves [data-move='d1d5']").click()
    page.get_by_role("button", name="Queue it").click()
    expect(page.get_by_text("has reached its bound")).to_be_visible()

    page.get_by_role("link", name="Books").click()
    card.get_by_text("Change its bounds").click()
    card.get_by_label("Most positions").fill("2")
    card.get_by_role("button", name="Change").click()
    expect(card.get_by_text("2 of 2 positions")).to_be_visible()

    book = server.client.keep_book("web", positions=100_000)
    book.job.pause()
    page.goto(f"#/analysis?game=kamisado&book=web&moves={FAR}")
    page.get_by_role("button", name="Queue it").click()
    expect(page.get_by_text("Queued: the book is paused")).to_be_visible()
    book.job.resume()
    expect(page.locator(".valued-moves button").first).to_be_visible()

    page.goto("#/books")
    page.on("dialog", lambda dialog: dialog.accept())
    card.get_by_role("button", name="Drop").click()
    expect(page.get_by_text("There are no standing books yet")).to_be_visible()
