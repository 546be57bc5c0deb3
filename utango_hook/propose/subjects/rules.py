"""Drafting a subject from what changed. The first rule that applies gives the draft."""

import re
from collections.abc import Callable
from difflib import SequenceMatcher

from utango_hook.change import paths
from utango_hook.change.diff import NEW, OLD, Line
from utango_hook.change.paths import base_name
from utango_hook.change.roles import Role
from utango_hook.change.words import essence, is_distinctive, is_name, names, names_on
from utango_hook.graph.nodes import Kind, Node
from utango_hook.model.analysis import Analysis
from utango_hook.propose.bumps import bumps_in, subject_for
from utango_hook.propose.quoting import is_sensitive, is_version
from utango_hook.propose.subjects.convention import Draft
from utango_hook.propose.subjects.facts import Facts, defined
from utango_hook.propose.subjects.naming import (
    decoded,
    file_names,
    in_brief,
    most_telling,
    owner_of,
    place_of,
)
from utango_hook.text import printable

Found = tuple[str, str] | None  # The text and the intent.

_MAX_LENGTH = 72
_MANY_FILES = 6
_INTENT_OF_ROLE = {Role.TEST: "test", Role.DOC: "docs", Role.CHANGELOG: "docs", Role.CI: "ci"}
_VERBS = {"fix": "Fix", "feat": "Extend", "refactor": "Rework"}
_VERSION = re.compile(rb"\d+(?:\.\d+)+[-\w.]*")
_SENTENCE_END = re.compile(r"\.\s|\s+\(?[\[(]?[#@]|\s:\w+:")  # Or where its references begin.


def draft(analysis: Analysis, lines: frozenset[Line]) -> Draft:
    facts = Facts(analysis, lines)
    if not facts.main:
        path = analysis.change.files[min(lines).file].path
        return Draft(printable(f"Refresh {base_name(path)}"), "chore", path)
    text, intent = next(found for rule in _RULES if (found := rule(facts)))
    if facts.role is not Role.SOURCE and intent != "docs":
        intent = _INTENT_OF_ROLE.get(facts.role, "chore")
    if intent == "refactor":
        intent = "chore"  # Only a checked step promises that behaviour stays.
    if len(text) > _MAX_LENGTH:
        text = re.sub(
            r"( (to|in|from|with|and|instead of|instead))? \S*$", "", text[: _MAX_LENGTH + 1]
        )
    text = re.sub(r"\b((\w+)\b.*) (?:to|in|from|with) \2$", r"\1", text)  # As in "Use f in f".
    return Draft(printable(text), intent, printable(facts.file(facts.largest).path))


def _vendored(facts: Facts) -> Found:
    if facts.role not in (Role.LOCK, Role.GENERATED):
        return None
    treatments = facts.analysis.delta.treatments
    if not (copied := {line.file for line in facts.lines if treatments[line.file].bundle}):
        return None
    files = [facts.analysis.change.files[index] for index in copied]
    had, has = any(file.old for file in files), any(file.new for file in files)
    verb = "Refresh" if had and has else "Add" if has else "Remove"
    shared = paths.common_folder(file.path for file in files)
    return f"{verb} {shared + '/' if shared else 'vendored packages'}", "chore"


def _changelog_entry(facts: Facts) -> Found:
    """The author has already said it."""
    added = [line for p in facts.by_role.get(Role.CHANGELOG, ()) for line in p.lines[NEW]]
    if facts.role is Role.CHANGELOG or sum(bool(re.match(rb"\s*[-*+] ", n)) for n in added) != 1:
        return None
    entry = re.search(r"(?ms)^\s*[-*+] +(.*)", decoded(b"".join(added)))
    sentence = re.sub(r"\[#\d+\]\(\S+\):?|[`*]+", "", entry[1] if entry else "")
    sentence = _SENTENCE_END.split(" ".join(sentence.split()) + " ")[0].strip()
    is_fit = 15 <= len(sentence) <= _MAX_LENGTH and facts.quoting.allows_prose(sentence.encode())
    return (sentence, facts.intent) if is_fit else None


def _files(facts: Facts) -> Found:
    files = facts.files
    first, listed = files[0], in_brief(base_name(file.path) for file in files)
    if not facts.has_whole_files:
        return None  # Another commit may be the one that adds, renames or removes them.
    if all(file.old and file.old.path != file.path for file in files):
        old, edits = (
            first.old_path or "",
            ", with edits" * any(map(facts.analysis.change.text, facts.lines)),
        )
        edits = edits or ", with edits" * any(
            f.old and f.new and f.old[1:] != f.new[1:] for f in files
        )
        if len(files) == 1 and base_name(old) != base_name(first.path):
            return f"Rename {base_name(old)} to {base_name(first.path)}{edits}", "refactor"
        return f"Move {listed} to {paths.folder(first.path) or 'the top folder'}{edits}", "refactor"
    if all(not file.new for file in files):
        return f"Remove {listed}", "chore"
    if all(not file.old for file in files) and len(files) > _MANY_FILES:
        return f"Add {file_names(facts)}", "feat"
    if all(not file.old for file in files) and not most_telling(
        facts, map(defined, facts.definitions(NEW))
    ):
        return f"Add {listed}", "feat"
    if any(file.hunks for file in files):
        return None
    if first.old and first.new and first.old.oid == first.new.oid:
        return f"Make {listed} {'' if first.new.mode == '100755' else 'not '}executable", "chore"
    return f"Replace {listed}", "chore"


def _formatting(facts: Facts) -> Found:
    """No check has shown that the meaning stays, so this says only what is plain to see."""
    old, new = (b"".join(facts.text(side)) for side in (OLD, NEW))
    if old.split() == new.split() or b"".join(old.split()) == b"".join(new.split()):
        return f"Change white space in {place_of(facts)}", "chore"
    if sorted(old.split()) == sorted(new.split()):
        return f"Change the order in {place_of(facts)}", facts.intent
    return (
        (f"Change punctuation in {place_of(facts)}", "chore")
        if essence(old) == essence(new)
        else None
    )


def _version(facts: Facts) -> Found:
    change = facts.analysis.change
    if bumps := [bump for bump in bumps_in(change) if facts.lines.issuperset(bump.lines)]:
        is_main = facts.role is not Role.SOURCE and 2 * len(bumps) >= len(facts.text(NEW))
        return (subject_for(bumps), "chore") if is_main else None
    for profile in facts.main if len(facts.text(NEW)) <= 4 else ():
        for old, new in zip(*profile.lines):
            if old != new and _VERSION.sub(b"", old) == _VERSION.sub(b"", new):
                before, version = re.split(b"(" + _VERSION.pattern + b")", new, maxsplit=1)[:2]
                [what] = re.findall(rb"[A-Za-z][-\w./]+", before)[-1:] or [b"version"]
                is_package = facts.role in (Role.BUILD, Role.CI) and b"://" not in before
                is_named = what.strip(b"_").lower() == b"version" or facts.quoting.allows(what)
                if (is_package or (is_named and not is_sensitive(new))) and is_version(version):
                    return f"Bump {decoded(what).strip('_')} to {decoded(version)}", "chore"
    return None


def _substitution(facts: Facts) -> Found:
    """One name for another: a typo, a rename or a replacement."""
    gone, come = facts.net
    if not gone or not come or max(len(gone), len(come)) > 3:
        return None
    [(old, count)], [(new, _)] = gone.most_common(1), come.most_common(1)
    is_prose = facts.role in (Role.DOC, Role.CHANGELOG) or all(
        node.kind is Kind.COMMENT for node in facts.nodes
    )
    defines = any(
        old in n.defines or (n.name and old in facts.analysis.delta.text(n)) for n in facts.nodes
    )
    is_respelt = len(gone) == len(come) and SequenceMatcher(None, old, new).ratio() >= 0.7
    is_wording = is_prose or not (is_distinctive(old) or old.isdigit())
    if is_respelt and not defines and is_wording and (old + new).isalpha():
        return f"Fix {'typos' if len(gone) > 1 else 'a typo'} in {place_of(facts)}", "docs"
    if is_prose or count < 0.6 * max(gone.total(), come.total()):
        return None
    if not (facts.quoting.allows(old) and facts.quoting.allows(new)):
        return _value(facts, old, new)
    if all(re.fullmatch(rb"v\d+", name) for name in (old, new)):
        return f"Switch {place_of(facts)} from {decoded(old)} to {decoded(new)}", "chore"
    if defines and (count > 1 or any(node.name == old for node in facts.nodes)):
        is_all = len(gone) == len(come) == 1
        return (f"Replace {decoded(old)} with {decoded(new)}", "refactor") if is_all else None
    return f"Use {decoded(new)} instead of {decoded(old)} in {place_of(facts)}", facts.intent


def _value(facts: Facts, old: bytes, new: bytes) -> Found:
    """Only a small number, such as a limit, is quoted."""
    what = next(
        (decoded(defined(n)) for n in facts.nodes if facts.quoting.allows(defined(n))), None
    )
    is_small = all(value.isdigit() and len(value) <= 3 for value in (old, new))
    if is_small and not is_sensitive(b"".join(facts.text(NEW))):
        change = f"{decoded(old)} to {decoded(new)}"
        return (
            f"Change {what} from {change}" if what else f"Change {change} in {place_of(facts)}",
            "fix",
        )
    return f"Change {what or 'a value'} in {place_of(facts)}", "fix"


def _comments_and_imports(facts: Facts) -> Found:
    kinds = {node.kind for node in facts.nodes}
    adds, removes = any(facts.net[NEW]), any(facts.net[OLD])
    if kinds == {Kind.IMPORT}:
        verb = "Tidy" if adds == removes else "Add missing" if adds else "Remove unused"
        return f"{verb} imports in {place_of(facts)}", "refactor" if removes else "fix"
    if kinds == {Kind.COMMENT}:
        if facts.text(OLD) and facts.text(NEW) and len(facts.text(NEW)) < 2 * len(facts.text(OLD)):
            return f"Reword comments in {place_of(facts)}", "docs"
        return f"{'Document' if adds else 'Remove comments from'} {place_of(facts)}", "docs"
    return None


def _prose(facts: Facts) -> Found:
    if facts.role not in (Role.DOC, Role.CHANGELOG):
        return None
    headings = [node for node in facts.definitions(NEW) if node.kind is Kind.HEADING]
    added = filter(facts.quoting.allows, (name for name, _ in facts.net[NEW].most_common()))
    topic = [decoded(name) for name in added if is_distinctive(name)][:1]
    if headings or (topic and not facts.net[OLD]):
        return f"Document {decoded(headings[0].name) if headings else topic[0]}", "docs"
    verb = "Reword" if all(facts.net) else "Expand" if facts.net[NEW] else "Shorten"
    section = f'"{decoded(facts.largest.scopes[0].name)}" in ' if facts.largest.scopes else ""
    return f"{verb} {section if len(facts.files) == 1 else ''}{file_names(facts)}", "docs"


def _moves(facts: Facts) -> Found:
    old, new = (
        {node.name: node for node in facts.nodes if node.label == side and _opens(node)}
        for side in (OLD, NEW)
    )
    moved = [
        node
        for name, node in new.items()
        if name in old
        and facts.quoting.allows(name)
        and owner_of(facts, node) != owner_of(facts, old[name])
    ]
    if moved and 2 * facts.net[NEW].total() < sum(len(names(line)) for line in facts.text(NEW)):
        return (
            f"Put {in_brief(decoded(n.name) for n in moved)} in {owner_of(facts, moved[0])}",
            "refactor",
        )
    return None


def _opens(node: Node) -> bool:
    return bool(node.name) and any(line.number == node.first for line in node.lines)


def _tests(facts: Facts) -> Found:
    if facts.role is not Role.TEST:
        return None
    added = [node for node in facts.definitions(NEW) if node.kind is Kind.FUNCTION]
    subject = paths.tested_name(facts.file(facts.largest).path)
    if len(added) == 1:
        title = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", decoded(added[0].name))
        return "Test " + re.sub(r"(?i)^(test|should) ", "", title).strip().lower(), "test"
    return (f"Add tests for {subject}", "test") if added else None


def _definitions(facts: Facts) -> Found:
    added, removed = facts.definitions(NEW), facts.definitions(OLD)
    for found, verb, preposition in ((added, "Add", "to"), (removed, "Remove", "from")):
        members = set(found)
        outermost = [node for node in found if members.intersection(node.lineage()) == {node}]
        outermost = [node for node in outermost if most_telling(facts, [defined(node)])]
        if not outermost or (found is added and len(removed) > 2 * len(added)):
            continue
        main = outermost[0]
        what = in_brief(decoded(defined(node)) for node in outermost if node.kind is main.kind)
        if found is added and (source := _extracted_from(facts, main)):
            return f"Extract {what} from {source}", "refactor"
        if found is added and len(removed) == len(added) == 1:
            return f"Replace {decoded(defined(removed[0]))} with {what}", "refactor"
        # What an existing function calls is usually a means, and that function the subject.
        if found is added and facts.intent != "feat" and (user := _user_of(facts, main)):
            return f"{_VERBS[facts.intent]} {user} with {decoded(defined(main))}", facts.intent
        owner = owner_of(facts, main)
        where = "" if paths.subject(owner) == paths.subject(what) else f" {preposition} {owner}"
        return f"{verb} {what}{where}", "feat" if found is added else "refactor"
    return None


def _user_of(facts: Facts, definition: Node) -> str | None:
    existing = {node.name for node in facts.analysis.delta.nodes if node.label != NEW}
    users = (p.function for p in facts.main if defined(definition) in p.net[NEW])
    return next(
        (
            decoded(user.name)
            for user in users
            if user and user.name in existing and user.name != defined(definition)
        ),
        None,
    )


def _extracted_from(facts: Facts, function: Node) -> str | None:
    body = {line.strip() for line in facts.text(NEW) if len(line.strip()) > 8}
    for profile in facts.main:
        moved = sum(line.strip() in body for line in profile.lines[OLD])
        calls = function.name in profile.net[NEW]
        if calls and 2 * moved >= len(profile.lines[OLD]) > 1 and profile.function:
            return decoded(profile.function.name)
    return None


def _parameters(facts: Facts) -> Found:
    if not (heads := {node for node in facts.nodes if node.kind is Kind.FUNCTION}):
        return None
    for side, verb, preposition in ((NEW, "Add", "to"), (OLD, "Remove", "from")):
        theirs = set(names_on(facts.text(1 - side)))
        for function, _, _, name in facts.analysis.delta.edges:
            is_own = function in heads and function.label == side and name != function.name
            is_own = is_own and facts.quoting.allows(function.name)
            if is_own and facts.net[side][name] > 1 and name not in theirs:
                text = f"{verb} {decoded(name)} {preposition} {decoded(function.name)}"
                return text, "feat" if side == NEW else "refactor"
    return None


def _behaviour(facts: Facts) -> Found:
    place, largest = place_of(facts), facts.largest
    gone, come = facts.net
    labelled = [[node for node in largest.nodes if node.label == side] for side in (OLD, NEW)]
    guards = [[node for node in nodes if node.kind is Kind.BRANCH] for nodes in labelled]
    if len(guards[NEW]) > len(guards[OLD]):
        condition = names(facts.analysis.delta.text(guards[NEW][0]))[1:]
        if checked := most_telling(facts, [name for name in condition if name in largest.net[NEW]]):
            absent = {b"null", b"None", b"nil", b"NULL", b"undefined"} & set(condition)
            return f"{'Handle a missing' if absent else 'Check'} {checked} in {place}", "fix"
    used, dropped = (
        most_telling(
            facts,
            [name for node in labelled[side] for name in node.calls if name in facts.net[side]],
        )
        for side in (NEW, OLD)
    )
    if used:
        instead = f" instead of {dropped}" if dropped and len(used + dropped + place) < 50 else ""
        return f"Use {used}{instead} in {place}", facts.intent
    if gone and not come:
        what = dropped or most_telling(facts, gone)
        return (f"Remove {what} from {place}" if what else f"Simplify {place}"), "refactor"
    called = {name for node in largest.nodes for name in node.calls}
    kept = (name for name in largest.kept if is_name(name) and name not in called)
    topic = most_telling(facts, filter(is_distinctive, [*come, *kept]))
    verb = _VERBS[facts.intent]
    if facts.role is not Role.SOURCE:
        verb = "Adjust"
    elif facts.intent == "refactor" and len(facts.text(NEW)) < len(facts.text(OLD)):
        verb = "Simplify"
    return (
        f"{verb} {topic} in {place}" if topic and topic != place else f"{verb} {place}",
        facts.intent,
    )


_RULES: tuple[Callable[[Facts], Found], ...] = (
    _vendored,
    _changelog_entry,
    _files,
    _formatting,
    _version,
    _moves,
    _substitution,
    _comments_and_imports,
    _prose,
    _tests,
    _definitions,
    _parameters,
    _behaviour,
)
