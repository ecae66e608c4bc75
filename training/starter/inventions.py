"""Invent the numbers, addresses and links that fill a template's slots. None is ever stored."""

import re
import string
from random import Random

SHORTENERS = "bit.ly bit.ly bit.ly tinyurl.com cutt.ly rb.gy is.gd t.ly ow.ly rebrand.ly".split()
SENDER_SUFFIXES = (
    "com com com com com com com com com com com org net co io app me us ca co.uk co.uk com.au in "
    "ph com.ph co.za ng com.ng co.ke de fr es it nl com.br co.th co.id cn ru com.tr example"
).split()
THROWAWAY_SUFFIXES = (
    "com com com com com com com com net info info top top top xyz xyz vip cc icu shop site online "
    "live club cfd sbs cyou buzz click link win life us me co org in ru cn tv pw bond example"
).split()
# Short names in small countries' domains, which serve as private redirectors.
REDIRECTOR_SUFFIXES = (
    "ai cc co cx ee fi gd gg gy im is la li lv me nu pw sh so st tk to vc vg ws".split()
)
FREE_HOSTS = "web.app pages.dev duckdns.org vercel.app netlify.app github.io".split()
BAIT = (
    "secure verify login account support help update alert pay billing track parcel delivery "
    "service online auth id check claim refund reward confirm review portal my info center"
).split()
PAGES = "pay app help account orders offers sale book track bill login status go deals".split()
MAILBOXES = "gmail.com gmail.com outlook.com yahoo.com hotmail.com proton.me".split()
PHONES = (
    "+1##########|(###) ###-####|###-###-####|07#########|+44 7### ######|09#########|"
    "+234##########|04## ### ###|9#########|1##########|+## ### ### ####|0##########"
).split("|")
HELP_LINES = (
    "1-800-###-####|800-###-####|1-8##-###-####|0800 ### ####|1800#######|(8##) ###-####|"
    "0345 ### ####|0700#######|13 ## ##|1800 ### ###|01-#######|18#########"
).split("|")


def fill(slot: str, random: Random) -> str:
    """Invent the content of `{phone}`, `{site:acme}` and the like."""
    kind, _, name = slot.partition(":")
    match kind:
        case "phone" | "tollfree":
            pattern = random.choice(PHONES if kind == "phone" else HELP_LINES)
            return re.sub("#", lambda _: random.choice(string.digits), pattern)
        case "email":
            return f"{_syllables(random)}{random.randrange(99)}@{random.choice(MAILBOXES)}"
        case "short":
            return f"{_scheme(random)}{random.choice(SHORTENERS)}/{_token(random, 7)}"
        case "chat":
            return _scheme(random) + random.choice(["wa.me/", "t.me/"]) + _token(random, 9)
        case "host":
            return _sender_host(name, random)
        case "site":
            return _link(_sender_host(name, random), random)
        case "fake":
            return _link(_impostor_host(name, random), random)
        case "junk":
            if random.random() < 0.2:
                name = _letters(random)[: random.randint(2, 5)]
                host = f"{name}.{random.choice(REDIRECTOR_SUFFIXES)}"
                return f"{_scheme(random)}{host}/{_token(random, 5)}"
            return _link(_throwaway_host(random), random)
    raise ValueError(f"a template has the unknown slot {{{slot}}}")


def _sender_host(name: str, random: Random) -> str:
    name = name or _syllables(random)
    if random.random() < 0.2:
        # Senders often keep a clipped domain for their messages.
        name = (name[0] + re.sub("[aeiou]", "", name[1:]))[: random.randint(3, 6)]
    prefix = random.choice(["", "", "", "", "", "www.", "www.", "my.", "m.", "go.", "app."])
    return f"{prefix}{name}.{random.choice(SENDER_SUFFIXES)}"


def _impostor_host(name: str, random: Random) -> str:
    bait, more = random.sample(BAIT, 2)
    noise, suffix = _letters(random), random.choice(THROWAWAY_SUFFIXES)
    return random.choice(
        [
            f"{name}-{bait}.{suffix}",
            f"{bait}-{name}.{suffix}",
            f"{name}-{bait}-{more}.{suffix}",
            f"{name}{bait}.{suffix}",
            f"{name}.{bait}-{more}.{suffix}",
            f"{name}.com-{noise}.{suffix}",
            f"{name}.{noise}.{suffix}",
            f"{name}{noise[:3]}.{suffix}",
            f"{bait}{random.randrange(99)}{name}.{suffix}",
            f"{name}-{bait}.{random.choice(FREE_HOSTS)}",
            _throwaway_host(random),
            _throwaway_host(random),
        ]
    )


def _throwaway_host(random: Random) -> str:
    bait, more = random.sample(BAIT, 2)
    if random.random() < 0.05:
        return random.choice(
            [f"203.0.113.{random.randrange(255)}", f"xn--{_letters(random)}-9db.com"]
        )
    name = random.choice(
        [
            _letters(random),
            _letters(random),
            _token(random, random.randint(4, 7)).lower(),
            _syllables(random),
            _syllables(random) + str(random.randrange(999)),
            f"{_letters(random)}.{_syllables(random)}",
            f"{bait}-{more}",
            f"{bait}{more}",
        ]
    )
    return f"{name}.{random.choice(THROWAWAY_SUFFIXES)}"


def _link(host: str, random: Random) -> str:
    """Senders and frauds share their schemes and paths, so neither becomes evidence here."""
    page, token = random.choice(PAGES), _token(random, random.randint(3, 10))
    paths = ["", "", f"/{page}", f"/{page}", f"/{token}", f"/{token}", f"/{page[0]}/{token}"]
    return _scheme(random) + host + random.choice([*paths, f"/?{page}={token}"])


def _scheme(random: Random) -> str:
    return random.choice(["", "", "", "https://", "https://", "https://", "http://"])


def _token(random: Random, size: int) -> str:
    return "".join(random.choices(string.ascii_letters + string.digits * 2, k=size))


def _letters(random: Random) -> str:
    return "".join(random.choices(string.ascii_lowercase, k=random.randint(4, 8)))


def _syllables(random: Random) -> str:
    count = random.randint(2, 5)
    return "".join(random.choice("bcdfgklmnprstvz") + random.choice("aeiou") for _ in range(count))
