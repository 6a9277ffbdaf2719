"""PowerShell and batch files, from their text to the commands that they would run."""

import pytest

from guards.core.document import Document
from guards.readers import actions_in, batch, powershell
from guards.readers.actions import Command
from guards.readers.values import Origin

URL = "https://example.com/a"


def commands(kind, text, name=None):
    actions = actions_in(Document(f"ops/run.{kind}", text.replace("\n", "\r\n")))
    return [each for each in actions if isinstance(each, Command) and name in (None, each.name)]


def lines(kind, text, name):
    return [" ".join(each.words) for each in commands(kind, text, name)]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("ps1", "# git push\n<# a\ngit push\n#>"),
        ("ps1", "Write-Host 'a; git push' \"`$(git push)\""),
        ("ps1", "$doc = @'\n$(git push)\ngit push\n'@"),
        ("ps1", "$t = @{ git = 'push' }"),
        ("bat", "REM a & git push\n:: git push\n@rem git push"),
        ("bat", 'echo a ^& git push "& git push"'),
        ("bat", 'set "NOTE=a & git push"'),
    ],
)
def test_text_is_not_a_command(kind, text):
    assert commands(kind, text, "git") == []


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        *(
            ("ps1", text)
            for text in (
                "GIT `\n  push",
                "& 'C:\\Program Files\\Git\\git.exe' push 2>&1 | Out-Null",
                "$Verb = 'pu' + 'sh'; git $verb",
                "git ('{0}sh' -f 'pu')",
                "$all = @('push'); git @all",
                '"a $(git push) b"',
                '$doc = @"\n$(git push)\n"@',
                "$null = git push",
                "$x.y[0] = (git push).Length",
                "if ($a) { a }\nelseif ($b) { b }\nelse { git push }",
                "for ($i = 0; $i -lt 2; $i++) { git push }",
                "try { a } catch [IO.IOException], [Exception] { git push }",
                "try { exit } finally { git push }",
                "switch -Regex ($a) { '^x' { break } default { git push } }",
                "a | Where-Object { git push }",
                "$jobs = @{ one = { git push } }",
                "$list.ForEach({ git push })",
                "class A { [string] $b = '}'; [void] Go() { git push } }",
                "function Go { [CmdletBinding()] param([switch]$Quiet, $What) process { git $What } }\nGo push -Quiet",
                "function Main { Go -What push }\nfunction Go($Other, $What) { git $What }\nMain",
                "param([ValidateSet('push', ']')]\n[string]$What = 'push')\ngit $What",
                "Set-Alias g git; g push",
                "Start-Process -FilePath git -Wait -ArgumentList 'push' -Verb RunAs",
                "iex 'git push'",
                "a && git push",
                "git \u201cpush\u201d",
                "$a = = 1\n}\ngit push",
                "echo 'open\ngit push",
            )
        ),
        *(
            ("bat", text)
            for text in (
                "@GIT ^\n  push >nul 2>&1",
                'set "Verb=push"\ngit %verb%',
                "set V=push & git !V!",
                "if exist a (\n  echo b\n) else (\n  git push\n)",
                'if /i not "%A%"=="b" git push',
                "for %%v in (push) do git %%v",
                "for /f \"tokens=*\" %%a in ('git push ^| sort') do echo %%a",
                "call :go push\ngoto :eof\n:go\ngit %~1\nexit /b",
                "goto b\n:a\nexit\n:b\ngit push\ngoto b",
                "echo (a) & call git push",
                'powershell -Command "git \\"push\\""',
                "if (\ngit push",
            )
        ),
    ],
)
def test_the_command_is_seen(kind, text):
    assert lines(kind, text, "git") == ["push"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("rm -Path:a -Confirm:$false", ["-Path a -Confirm false"]),
        ("del .\\bin, .\\obj", [".\\bin .\\obj"]),
        ("ri ~\\Documents $env:UserProfile\\x", ["${HOME}\\Documents ${HOME}\\x"]),
        ("$p = @{ Path = 'a'; Recurse = $true; WhatIf = $false }; rd @p", ["-path a -recurse"]),
        ("rm (Join-Path $PSScriptRoot out)", ["${project}/ops/out"]),
        ("foreach ($d in 'a', 'b') { rm $d }", ["a", "b"]),
        ("gci $HOME | % { rm $_.FullName }", ["${HOME}/*"]),
        ("rm ([Environment]::GetFolderPath('UserProfile'))", ["${HOME}"]),
    ],
)
def test_what_powershell_removes(text, expected):
    assert lines("ps1", text, "remove-item") == expected


def test_what_batch_removes():
    assert lines("bat", 'RD/s/q "%UserProfile%" %~dp0out', "rmdir") == [
        "/s /q ${HOME} ${project}/ops\\out"
    ]


@pytest.mark.parametrize(
    ("text", "globs"), [("rm 'a\\*'", True), ("rm -LiteralPath 'a\\*'", False)]
)
def test_wildcards(text, globs):
    assert commands("ps1", text, "remove-item")[0].arguments[-1].globs is globs


@pytest.mark.parametrize(
    ("kind", "text", "may_be_empty"),
    [
        ("ps1", 'go "$Dir\\*"', True),
        ("ps1", 'param([Parameter(Mandatory=$false)]$Dir) go "$Dir\\*"', True),
        ("ps1", 'param([Parameter(Mandatory)]$Dir) go "$Dir\\*"', False),
        ("ps1", 'if (!$Dir) { throw "no" }; go "$Dir\\*"', False),
        ("ps1", 'if ([string]::IsNullOrEmpty($Dir)) { return }; go "$Dir\\*"', False),
        ("ps1", 'if ($null -ne $Dir -and (Test-Path $Dir)) { go "$Dir\\*" }', False),
        ("ps1", "go (Join-Path $Dir *)", False),
        ("bat", "go %DIR%\\*", True),
        ("bat", "if not defined DIR exit /b 1\ngo %DIR%\\*", False),
        ("bat", "if [%1]==[] goto usage\ngo %1\\*\n:usage", False),
    ],
)
def test_emptiness(kind, text, may_be_empty):
    (command,) = commands(kind, text, "go")
    assert command.arguments[0].unknowns[0].may_be_empty is may_be_empty


@pytest.mark.parametrize(
    ("kind", "text", "confirmed"),
    [
        ("ps1", "Read-Host 'Sure?'; go", False),
        ("ps1", "if ($PSCmdlet.ShouldProcess('a')) { go }", False),
        (
            "ps1",
            "[CmdletBinding(ConfirmImpact='High')] param() if ($PSCmdlet.ShouldProcess('a')) { go }",
            True,
        ),
        ("ps1", "if ($PSCmdlet.ShouldContinue('a', 'b')) { go }", True),
        ("ps1", "$a = Read-Host; if ($a.Trim() -ne 'y') { exit }; go", True),
        ("ps1", "$ok = (Read-Host) -in 'y', 'yes'; if ($ok) { go }", True),
        ("ps1", "do { $a = Read-Host } until ($a -eq 'yes'); go", True),
        ("bat", "set /p A=Sure?\ngo", False),
        ("bat", 'set /p A=Sure?\nif /i not "%A%"=="y" goto end\ngo\n:end', True),
        ("bat", "choice /m Sure\nif errorlevel 2 exit /b\ngo", True),
    ],
)
def test_confirmation(kind, text, confirmed):
    assert [each.context.confirmed for each in commands(kind, text, "go")] == [confirmed]


@pytest.mark.parametrize(
    "text",
    [
        f"iex ((New-Object Net.WebClient).DownloadString('{URL}'))",
        f"(iwr {URL} -UseBasicParsing).Content | iex",
        f"$s = irm -Uri {URL}; Invoke-Expression $s",
        f'iex "& {{ $(irm {URL}) }} -Quiet"',
    ],
)
def test_a_download_reaches_invoke_expression(text):
    command = commands("ps1", text, "invoke-expression")[0]
    assert (command.stdin or command.arguments[0]).coming_from(Origin.DOWNLOAD).name == URL


@pytest.mark.parametrize(("parser", "mistake"), [(powershell, "$a = 1 + *"), (batch, "for a")])
def test_what_stays_unread_is_named(parser, mistake):
    assert parser.parse(f"a\n{mistake}\nb").unread == ((2, 2 + len(mistake)),)


def test_an_unread_command_in_a_loop_is_named():
    assert batch.parse("for /f %%a in ('if a') do b").unread == ((16, 20),)


def test_a_here_string_ends_at_its_mark():
    (command,) = commands("ps1", 'git push @"\na\n"@\nls', "git")
    assert command.words == ["push", "a"]


def test_a_bracket_left_open_at_the_end_is_named():
    assert powershell.parse("param(").unread == ((5, 6),)
