"""Asking Linux which account holds the other end of a loopback connection. See sock_diag(7).

A proxy can leave no trace in a request, but it nearly always runs under an account of its own.
"""

import os
import socket
import struct
import sys
from ipaddress import ip_address

Address = tuple[str, int]

_NETLINK_SOCK_DIAG = 4
_SOCK_DIAG_BY_FAMILY = 20
_NLM_F_REQUEST = 1
_ANY = 0xFFFFFFFF
_ROOT = 0
_HEADER = struct.Struct("=IHHII")  # nlmsghdr
_QUESTION = struct.Struct("=BBxxI")  # inet_diag_req_v2, before its socket
_SOCKET = struct.Struct("!HH16s16sIII")  # inet_diag_sockid
_OWNER = struct.Struct("=64xII")  # The uid and the inode in inet_diag_msg


def is_another_account(client: Address | None, server: Address | None) -> bool:
    """False for the server's own account, for root, and wherever the system does not say."""
    if sys.platform != "linux" or not client or not server:
        return False
    try:
        reply = _ask_kernel(client, server)
    except (OSError, ValueError):
        return False
    if _HEADER.unpack_from(reply)[1] != _SOCK_DIAG_BY_FAMILY:  # The other end is not on Linux.
        return False
    uid, inode = _OWNER.unpack_from(reply, _HEADER.size)
    # A socket that its program has closed already has no inode, and may be listed as root's.
    return not inode or uid not in {os.geteuid(), _ROOT}


def _ask_kernel(client: Address, server: Address) -> bytes:
    source, target = ip_address(client[0]), ip_address(server[0])
    family = socket.AF_INET if source.version == 4 else socket.AF_INET6
    question = _QUESTION.pack(family, socket.IPPROTO_TCP, _ANY)
    question += _SOCKET.pack(client[1], server[1], source.packed, target.packed, 0, _ANY, _ANY)
    header = _HEADER.pack(_HEADER.size + len(question), _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST, 0, 0)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
        kernel.setblocking(False)  # The kernel has answered by the time that `send` returns.
        kernel.send(header + question)
        return kernel.recv(8192)
