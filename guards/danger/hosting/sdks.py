"""The same teardowns through an SDK, or through a provider's HTTP API."""

import re
from functools import cache

from guards.core.regex import regex
from guards.danger.calls import chain_of, inputs_of, method_of, path_of
from guards.danger.hosting import tools
from guards.danger.hosting.kubernetes import NAMESPACE
from guards.danger.hosting.teardown import Teardown
from guards.danger.web import Request
from guards.readers.actions import Call

_DESTROYS = regex(r"delete|destroy|terminate|remove|purge|close")
_AWS = regex(r"boto|aws")
# Patterns for `path_of` a call.
_CALLS = (
    (r"\.(?:objects|objectversions)(?:\.all)?\.delete$", tools.OBJECTS, r"boto|bucket|s3"),
    (r"\.(?:get)?bucket\.delete$|\.(?:delete|remove)bucket$", tools.BUCKET, ""),
    (r"\.bucket\.deletefiles$", tools.OBJECTS, ""),
    (r"\.table\.delete$", tools.DATABASE, "boto"),
    (r"\.stack\.delete$", tools.STACK, "boto"),
    (r"\.instances?(?:\.all|\.filter)?(?:\[\])?\.terminate$", tools.SERVER, "boto|ec2"),
    (r"stack\w*\.destroy$", tools.STACK, r"pulumi|auto"),
    (r"terraform.*\.destroy$", tools.STACK, ""),
    (r"\.deletenamespace$", NAMESPACE, r"kubernetes|k8s|v1|core"),
    (r"\.delete(?:collection)?(?:namespaced)?persistentvolume(?:claim)?$", tools.VOLUME, ""),
    (
        r"\.resourcegroups\.(?:begin)?delete(?:andwait)?$",
        "a resource group and all that it holds",
        "",
    ),
    (
        r"\.(?:managedclusters|virtualmachines|storageaccounts|databases|servers|disks)\.(?:begin)?delete(?:andwait)?$",
        tools.SERVER,
        "azure",
    ),
    (r"\.deletecontainer$", tools.BUCKET, "azure"),
    (r"\.deletecluster$", tools.CLUSTER, "google"),
    (r"\.deleteproject$|\.projects\.delete$", tools.PROJECT, "google"),
    (r"\.instances(?:client)?\.delete$", tools.SERVER, "google"),
    (
        r"\.repos\.delete$|\.getrepos?(?:\[\])?\.delete$|huggingface.*\.deleterepo$",
        tools.REPOSITORY,
        "",
    ),
    (r"droplets?(?:\[\])?\.destroy$", tools.SERVER, ""),
)
_ENDPOINTS = (
    (
        r"^(?:https://api\.github\.com)?/?repos/(?:[^/]+/[^/]+|\$\{[^/]*repository\})$",
        tools.REPOSITORY,
    ),
    (r"/api/v4/(?:projects|groups)/[^/]+$", tools.REPOSITORY),
    (
        r"api\.(?:digitalocean\.com|hetzner\.cloud|linode\.com)/.*(?:droplets|servers|instances|volumes|databases|clusters)(?:/[^/]+)?$",
        tools.SERVER,
    ),
    (r"api\.(?:heroku\.com|machines\.dev/v1)/apps/[^/]+$", tools.APP),
    (r"api\.cloudflare\.com/client/v4/zones/[^/]+$", "a DNS zone"),
    (r"management\.azure\.com/.*/resourcegroups/[^/]+$", "a resource group and all that it holds"),
    (r"/api/v1/namespaces/[^/]+$", NAMESPACE),
)


def teardown_by_call(call: Call) -> Teardown | None:
    method, path = method_of(call), path_of(call)
    if not _DESTROYS.search(method) and "deletion" not in method:
        return None
    targets = [text for each in chain_of(call) for text in inputs_of(each)]
    if method == "deletefiles" and "prefix" in call.keywords:
        return None
    for pattern, loss, library in _CALLS:
        if re.search(pattern, path) and re.search(library, path):
            return Teardown(loss, [*targets, call.name.rpartition(".")[0]])
    for service, operation, loss in _aws_operations():
        is_aws = _AWS.search(path) or re.search(rf"\b(?:{service})(?:client)?\.", path)
        if is_aws and operation.fullmatch(method.removesuffix("command")):
            return Teardown(loss, targets, routine=loss in (tools.RESOURCE, tools.BACKUP))
    return None


@cache
def _aws_operations() -> list[tuple[str, re.Pattern[str], str]]:
    return [
        (service.replace("api", ""), re.compile(verb.replace("-", "")), loss)
        for service, verb, loss in tools.AWS_OPERATIONS
    ]


def teardown_by_request(request: Request) -> Teardown | None:
    if re.search(r"\bmutation\b.*\b(?:volume|project|environment|service)Delete\b", request.body):
        return Teardown(tools.RESOURCE, [request.body])
    url = request.url.partition("?")[0].rstrip("/").lower()
    for pattern, loss in _ENDPOINTS if request.method == "DELETE" else ():
        if re.search(pattern, url):
            return Teardown(loss, [request.url.partition("://")[2].partition("/")[2] or url])
    return None
