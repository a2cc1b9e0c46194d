"""A friend on another host, who has only an invitation, and reaches the server through TLS."""

import base64
import hashlib

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from playwright.sync_api import Error, expect

from plyworks.cluster.certificates import kept_certificate
from plyworks.cluster.home import Home
from plyworks_engine.compiler.loading import compile_kernels
from tests.play.test_browser import PHONE, await_moves, fits_the_screen
from tests.support.browsers import chromium, driver, watched_pages
from tests.support.nginx import nginx_before
from tests.support.servers import TOKEN, serving
from tests.web.journeys import GAME, play_a_table_of_two, sign_in, start_a_table

pytestmark = pytest.mark.extended


def trusting(certificate):
    """Chromium's flag for accepting this certificate, and no other without an authority."""
    key = x509.load_pem_x509_certificate(certificate.path.read_bytes()).public_key()
    digest = hashlib.sha256(key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo))
    return f"--ignore-certificate-errors-spki-list={base64.b64encode(digest.digest()).decode()}"


def test_an_invited_friend_plays_to_the_end_and_reviews_the_game(cluster, network, tmp_path):
    compile_kernels("specdescent")  # For the review, which would otherwise wait for it.
    club, home = network.add_host("club.test"), network.add_host("home.test")
    certificate = kept_certificate(Home(tmp_path / "proxy"), "nginx", club.name)

    def browser_on(host):
        return chromium(playwright, trusting(certificate), host=host, known=[club.name])

    with (
        club.entered(),
        serving(cluster, token=TOKEN) as server,
        nginx_before(server.url, tmp_path, club.address, certificate) as port,
        driver() as playwright,
        browser_on(club) as near,
        browser_on(home) as far,
        watched_pages(near) as open_near,
        watched_pages(far) as open_far,
    ):
        url = f"https://{club.name}:{port}/plyworks/"
        host, friend, asked = open_near(url), open_far(url, **PHONE), []
        friend.on("request", lambda it: asked.append(it.url))
        sign_in(host)
        [cookie] = host.context.cookies()
        assert cookie["secure"] and cookie["httpOnly"] and cookie["path"] == "/plyworks/"
        invitation = start_a_table(host)
        assert invitation.startswith(url)

        friend.goto(invitation)
        play_a_table_of_two(host, friend, cluster)
        friend.get_by_role("link", name="Review the game").click()
        expect(friend.locator(".decisive")).to_be_visible()
        friend.reload()
        expect(friend.locator(".decisive")).to_be_visible()
        await_moves(friend, len(GAME.split()))
        assert fits_the_screen(friend)

        friend.goto("#/jobs")
        expect(friend.get_by_label("Token")).to_be_visible()
        assert all(it.startswith(url) for it in asked)
        with pytest.raises(Error, match="ERR_CONNECTION_REFUSED"):  # It has a loopback of its own.
            friend.goto(server.url)
