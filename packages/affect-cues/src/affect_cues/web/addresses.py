"""Where a request may go. A table from a stranger must not reach into the user's own network."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

GLOBAL_UNICAST, NAT64 = ip_network("2000::/3"), ip_network("64:ff9b::/96")


def addresses_of(host: str, port: int) -> list[str]:
    """The host's IP addresses, those of version 4 first."""
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return sorted(dict.fromkeys(str(own[4][0]) for own in found), key=lambda own: ":" in own)


def is_public(address: str) -> bool:
    """An IPv6 address that wraps an IPv4 one counts as that.

    >>> is_public("93.184.216.34"), is_public("10.0.0.1"), is_public("::ffff:127.0.0.1")
    (True, False, False)
    """
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        inner = IPv4Address(int(ip) % 2**32) if ip in NAT64 else ip.ipv4_mapped or ip.sixtofour
        if inner is None and ip not in GLOBAL_UNICAST:
            return False
        ip = inner or ip
    return ip.is_global and not ip.is_multicast
