"""Short names for what the kernel finds. They go into headers, so none quotes the text."""

from smsift.kernels cimport tokens as t

from functools import cache

DISGUISED = t.DISGUISED
REASONS = {
    t.NEAR_SPAM: "like_spam",
    t.LURE: "padded_lure",
    t.DISGUISED: "disguise",
    t.BRAND_IN_LINK: "brand_in_link",
    t.SHORTENER: "shortener",
    t.IP_ADDRESS: "ip_link",
    t.PUNYCODE: "punycode",
    t.FREE_HOSTING: "free_hosting",
    t.MESSENGER: "messenger_link",
    t.UNKNOWN_DOMAIN: "unknown_domain",
}
LINK_FINDINGS = REASONS | {t.BRAND_LIKE_LINK: "brand_like", t.KNOWN_DOMAIN: "known_domain"}


@cache
def reason_names(bits):
    """Name the findings that speak against a message. There is always one."""
    return tuple([name for bit, name in REASONS.items() if bits & bit]) or ("score",)


def link_finding_names(bits):
    return tuple([name for bit, name in LINK_FINDINGS.items() if bits & bit])
