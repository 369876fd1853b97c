"""A client that every request of a refresh goes through, each step of a redirect too."""

import time
from contextlib import closing, suppress
from email.utils import parsedate_to_datetime
from urllib.request import getproxies, proxy_bypass

import httpx
from protego import Protego

from dejacheck.errors import InputError
from dejacheck.ingest.feeds.addresses import Refused, public_address, site_of
from dejacheck.ingest.fetching import new_client
from dejacheck.text.credentials import without_credentials

DELAY_SECONDS = 1.0  # The shortest pause between two requests to one host.
MAX_WAIT_SECONDS = 60.0  # A host that asks for more is left until a later refresh.
_AGENT = "dejacheck"  # Our name in a robots.txt.
_TRIES = 3  # For one request, while the host asks us to wait.
_ROBOTS_LIMIT = 512_000  # Bytes of a robots.txt that are read. RFC 9309 asks for 500 KiB.
_ROBOTS_REQUESTS = 5  # For one robots.txt, with its redirects.


class Later(InputError):
    """The host has asked us to stay away until a time."""

    def __init__(self, host: str, seconds: float) -> None:
        super().__init__(f"{host} asks us to wait {seconds / 60:,.0f} minute(s)")
        self.until = time.time() + seconds


class Polite(httpx.BaseTransport):
    """Obeys robots.txt and Retry-After, and pauses between two requests to one host.

    Once `keep_to_site` is called, only the sites that were asked until then are allowed.
    """

    def __init__(self, *, is_guarded: bool, visits: dict[str, float]) -> None:
        self._is_guarded, self._visits = is_guarded, visits
        # A connection to a checked address must not serve another host's name.
        self._client = new_client(limits=httpx.Limits(max_keepalive_connections=0))
        self._robots: dict[str, Protego] = {}
        self._sites: set[tuple[str, int | None]] = set()
        self._keeps_to_site = False

    def keep_to_site(self) -> None:
        self._keeps_to_site = True

    def close(self) -> None:
        self._client.close()

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        url, shown = request.url, without_credentials(str(request.url))
        if self._keeps_to_site and site_of(url) not in self._sites:
            raise Refused(f"{shown} is on another site than its source")
        self._sites.add(site_of(url))
        rules = self._rules(url)
        if not rules.can_fetch(str(url), _AGENT):
            raise Refused(f"the site's robots.txt does not allow {shown}")
        delay = min(max(rules.crawl_delay(_AGENT) or 0, DELAY_SECONDS), MAX_WAIT_SECONDS)
        reply = self._send_with_retries(request, delay)
        return httpx.Response(reply.status_code, headers=reply.headers, stream=reply.stream)

    def _send_with_retries(self, request: httpx.Request, delay: float) -> httpx.Response:
        host = request.url.host
        for _ in range(_TRIES):
            time.sleep(max(0, self._visits.get(host, -delay) + delay - time.monotonic()))
            reply = self._client.send(self._checked(request), stream=True, follow_redirects=False)
            self._visits[host] = time.monotonic()
            if (wait := _asked_wait(reply)) is None:
                return reply
            reply.close()
            if (delay := max(delay, wait)) > MAX_WAIT_SECONDS:
                break
        raise Later(host, max(delay, MAX_WAIT_SECONDS))

    def _checked(self, request: httpx.Request) -> httpx.Request:
        """It goes to the very address that was checked, since a name may resolve anew."""
        url = request.url
        if not self._is_guarded:
            return request
        address = public_address(host := url.raw_host.decode())
        if getproxies().keys() & {url.scheme, "all"} and not proxy_bypass(host):
            return request
        extensions = {**request.extensions, "sni_hostname": host}
        pinned = url.copy_with(host=address)
        return httpx.Request("GET", pinned, headers=request.headers, extensions=extensions)

    def _rules(self, url: httpx.URL) -> Protego:
        origin = f"{url.scheme}://{url.netloc.decode()}"
        if origin not in self._robots:
            self._robots[origin] = Protego.parse(self._robots_txt(origin))
        return self._robots[origin]

    def _robots_txt(self, origin: str) -> str:
        """As RFC 9309 has it: no file allows all, and a server's error allows nothing for now."""
        link = httpx.URL(f"{origin}/robots.txt")
        for _ in range(_ROBOTS_REQUESTS):
            request = self._client.build_request("GET", link)
            with closing(self._send_with_retries(request, DELAY_SECONDS)) as reply:
                if reply.is_server_error:
                    raise InputError(f"{origin}/robots.txt answered {reply.status_code}")
                if not reply.has_redirect_location:
                    data = next(reply.iter_bytes(_ROBOTS_LIMIT), b"") if reply.is_success else b""
                    return data.decode("utf-8-sig", "replace")
                link = link.join(reply.headers["location"])
        return ""


def _asked_wait(reply: httpx.Response) -> float | None:
    asked = reply.headers.get("retry-after", "").strip()
    if reply.status_code != httpx.codes.TOO_MANY_REQUESTS and not (
        reply.status_code == 503 and asked
    ):
        return None
    with suppress(ValueError):
        return (
            float(int(asked))
            if asked.isdigit()
            else parsedate_to_datetime(asked).timestamp() - time.time()
        )
    return 2 * MAX_WAIT_SECONDS
