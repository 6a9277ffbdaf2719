"""SDK calls that rent machines, send messages or move money."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from guards.readers.actions import Call
from guards.spend.paid.charge import MACHINE, MESSAGE, MODEL, PAYMENT, Charge

# In lower case and without separators, so that boto3, the CLI and the JavaScript SDK share them.
AWS_OPERATIONS = {
    "ec2": r"(run|create|start)instances|requestspot(instances|fleet)|create(fleet|natgateway"
    r"|volume"
    r"|capacityreservation)|allocatehosts|purchase\w+",
    "autoscaling": r"createautoscalinggroup|setdesiredcapacity",
    "rds": r"createdb(instance|cluster)(readreplica)?|restoredb\w+|startdb(instance|cluster)",
    "sagemaker": r"create(training|processing|transform|hyperparametertuning|automl|labeling)job"
    r"|create(endpoint|notebookinstance|cluster)|startpipelineexecution",
    "eks": r"create(cluster|nodegroup)",
    "ecs": r"runtask|createservice",
    "emr": r"runjobflow|createcluster",
    "batch": r"submitjob",
    "glue": r"startjobrun",
    "redshift": r"createcluster",
    "elasticache": r"create(cachecluster|replicationgroup)",
    "opensearch": r"createdomain",
    "lightsail": r"createinstances",
    "cloudformation": r"createstack|deploy",
    "route53domains": r"registerdomain",
    "mturk": r"createhit\w*|sendbonus",
    "bedrock": r"create(model(customization|invocation)job|provisionedmodelthroughput)",
    "bedrockruntime": r"converse(stream)?|invokemodel\w*|startasyncinvoke",
    "bedrockagentruntime": r"invoke\w+|retrieveandgenerate\w*",
    "polly": r"synthesizespeech|startspeechsynthesistask",
    "transcribe": r"start\w+job",
    "textract": r"analyze\w+|detect\w+|start\w+",
    "rekognition": r"detect\w+|start\w+",
    "comprehend": r"(batch)?detect\w+",
    "translate": r"translate\w+",
    "sns": r"publish",
    "ses": r"send\w*email",
    "sesv2": r"send\w*email",
    "pinpoint": r"sendmessages",
    "pinpointsmsvoicev2": r"send\w+message",
}
_AWS_LIBRARIES = "boto3 aioboto3 aiobotocore botocore aws-sdk @aws-sdk"
_STRIPE = (
    r"(?i)\.(charges?|payment_?intents?|refunds?|transfers?|payouts?|subscriptions?|topups?"
    r"|invoices?)"
    r"\.(create|confirm|capture|pay)(_async)?$"
)
# Libraries, vendor, kind, and the end of a paid call's name.
_SERVICES = (
    ("stripe", "Stripe", PAYMENT, _STRIPE),
    (
        "paypalrestsdk paypal @paypal",
        "PayPal",
        PAYMENT,
        r"(?i)(payout|payment)\w*\.create$|\.(execute|refund|capture\w*)$",
    ),
    ("braintree", "Braintree", PAYMENT, r"(?i)transaction\.(sale|refund)$"),
    ("square", "Square", PAYMENT, r"(?i)(payments|refunds)(api)?\.(create|refund)\w*$"),
    ("razorpay", "Razorpay", PAYMENT, r"\.(capture|refund)$|(transfers?|payouts?)\.create$"),
    (
        "twilio",
        "Twilio",
        MESSAGE,
        r"(?i)\.(messages|calls|verifications|incoming_?phone_?numbers"
        r"|notifications)\.create(_async)?$",
    ),
    (
        "vonage nexmo @vonage",
        "Vonage",
        MESSAGE,
        r"\.(send|send_message|sendSms|create_call|createOutboundCall)$",
    ),
    (
        "plivo telnyx messagebird sinch",
        "an SMS service",
        MESSAGE,
        r"(?i)\.(messages?|calls?)[._](create|send)$",
    ),
    ("sendgrid @sendgrid", "SendGrid", MESSAGE, r"\.send(Multiple|\.post)?$"),
    (
        "resend postmark postmarker mailgun",
        "a mail service",
        MESSAGE,
        r"\.(send|send_?\w*[Ee]mail\w*|send_batch|messages\.create)$",
    ),
    (
        "runpod runpod-sdk",
        "RunPod",
        MACHINE,
        r"\.(create_pod|resume_pod|create_endpoint)$|[Ee]ndpoint\.run(_sync|Sync)?$",
    ),
    (
        "modal",
        "Modal",
        MACHINE,
        r"\.(remote|remote_gen|spawn|spawn_map|map|starmap|for_each)(\.aio)?$|Sandbox\.create$",
    ),
    ("sky", "SkyPilot", MACHINE, r"\.launch$"),
    ("vastai vastai_sdk", "Vast.ai", MACHINE, r"\.(create|launch)_instance$"),
    ("e2b e2b_code_interpreter @e2b", "E2B", MACHINE, r"Sandbox(\.create)?$"),
    ("sagemaker", "AWS", MACHINE, r"\.(fit|deploy|transform)$|Processor\.run$"),
    (
        "google.cloud googleapiclient @google-cloud googleapis",
        "Google Cloud",
        MACHINE,
        r"(?i)instances(client)?\.(insert|bulk_?insert|start)$|\.create_?(cluster|node|vm"
        r"|custom_?job)$|job\.(run|submit)$|model\.deploy$",
    ),
    (
        "azure.mgmt @azure",
        "Azure",
        MACHINE,
        r"(?i)(virtual_?machine\w*|managed_?clusters|deployments"
        r"|container_?groups)\.begin_?(create_?or_?update|start)\w*$",
    ),
    (
        "azure.ai.ml",
        "Azure",
        MACHINE,
        r"(jobs|compute|online_deployments)\.(begin_)?create_or_update$",
    ),
    ("digitalocean pydo", "DigitalOcean", MACHINE, r"(?i)droplets?\.create(_multiple)?$"),
    ("hcloud", "Hetzner", MACHINE, r"\.servers\.create$"),
    ("linode_api4", "Linode", MACHINE, r"\.(instance|cluster)_create$"),
    ("libcloud", "a cloud", MACHINE, r"\.(create|deploy)_node$"),
    ("pulumi.automation @pulumi/pulumi", "Pulumi", MACHINE, r"\.up$"),
    (
        "huggingface_hub",
        "Hugging Face",
        MACHINE,
        r"\.(create_inference_endpoint|run_job|request_space_hardware)$",
    ),
)


def library_names() -> list[str]:
    return [name for names, *_ in ((_AWS_LIBRARIES,), *_SERVICES) for name in names.split()]


def plain_name(call: Call) -> str:
    """Without the marks of calls and subscripts."""
    return re.sub(r"\(\)|\[[^][]*\]", "", call.name)


def belongs_to(name: str, libraries: str) -> bool:
    return f"{name}.".startswith(_prefixes(libraries))


@cache
def _prefixes(libraries: str) -> tuple[str, ...]:
    return tuple(library + separator for library in libraries.split() for separator in "./")


def aws_kind(service: str) -> str:
    if service.startswith(("sns", "ses", "pinpoint")):
        return MESSAGE
    return MODEL if re.match(r"bedrock.+|polly|trans|textract|rekog|compre", service) else MACHINE


def service_charge(call: Call, ingredients: Sequence[Call]) -> Charge | None:
    name = plain_name(call)
    if belongs_to(name, _AWS_LIBRARIES):
        return _aws_charge(name, call, ingredients)
    return _charge_for(name)


@lru_cache(maxsize=4096)
def _charge_for(name: str) -> Charge | None:
    for libraries, vendor, kind, ending in _SERVICES:
        if belongs_to(name, libraries) and re.search(ending, name):
            return Charge(vendor, kind)
    return None


def _aws_charge(name: str, call: Call, ingredients: Sequence[Call]) -> Charge | None:
    operation = name.rpartition(".")[2]
    if operation == "send":  # the JavaScript SDK's `client.send(new RunInstancesCommand())`
        command = next((made for made in ingredients if made.name.endswith("Command")), call)
        operation, call = command.name.rpartition(".")[2].removesuffix("Command"), command
    named = [
        value.text
        for made in ingredients
        if made.name.endswith(("client", "resource"))
        for value in (*made.arguments[:1], *made.keywords.values())
    ]
    named += re.findall(r"^@aws-sdk/client-([\w-]+)", name) + re.findall(r"^aws-sdk\.(\w+)", name)
    for service in (text.replace("-", "").lower() for text in named):
        if re.fullmatch(AWS_OPERATIONS.get(service, "(?!)"), operation.replace("_", "").lower()):
            is_free = service == "sns" and "PhoneNumber" not in call.keywords
            return None if is_free else Charge("AWS", aws_kind(service))
    return None
