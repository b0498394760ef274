"""Policies on the Hugging Face Hub, which a spec names as `hf://USER/REPO/FILE@REVISION`."""

import logging
import re
from pathlib import Path
from typing import Any, NamedTuple

from belote_agents.networks.policy import custom_networks, read_policy
from belote_agents.registry.built_ins import COMMIT, HUB_PREFIX, settled_meaning
from belote_env.extras import import_extra

_STEP = r"(?!\s|\.\.?(?:[/@]|$))[^/\\@:,+\n]+(?<!\s)"  # The other marks part the bots and the options of a spec.
_ADDRESS = re.compile(rf"{HUB_PREFIX}(\w[\w.-]*/\w[\w.-]*)((?:/{_STEP})+)(?:@({_STEP}(?:/{_STEP})*))?", re.IGNORECASE)
HUB_FORM = (
    "A policy on the Hugging Face Hub is written hf://USER/REPO/FILE@REVISION, as in "
    "hf://my-lab/belote/policy.safetensors@main. Its name cannot hold a comma, a colon or a plus sign."
)


class HubFile(NamedTuple):
    """A file in a model's repository. `address` is the text that named it."""

    address: str
    repo: str
    file: str
    revision: str

    def __str__(self) -> str:
        return self.address

    def pinned(self) -> "HubFile":
        """The same file at a commit. A branch or a tag keeps one meaning throughout a contest or a run."""
        commit = self.revision
        if not COMMIT.fullmatch(commit):
            commit = settled_meaning(f"{HUB_PREFIX}{self.repo}@{self.revision}", lambda: self._commit_of(self.fetch()))
        return HubFile(f"{HUB_PREFIX}{self.repo}/{self.file}@{commit}", self.repo, self.file, commit)

    def download(self) -> Path:
        """Its copy in the cache. `allow_code` is for the user's own files, so it does not reach a download."""
        pinned = self.pinned()
        path = pinned.cached() or pinned.fetch()
        try:
            imported = custom_networks(read_policy(path))
        except ValueError as error:
            raise ValueError(f"Cannot play {self}. {error}") from error
        if imported:
            raise ValueError(
                f"{self} needs the custom network {imported[0]!r}, and a policy from the Hub never runs code. "
                "If you trust it, download the file, and give its path with --allow-code."
            )
        return path

    def _commit_of(self, cached: Path) -> str:
        return cached.parents[self.file.count("/")].name

    def cached(self) -> Path | None:
        found = _library().try_to_load_from_cache(self.repo, self.file, revision=self.revision)
        return Path(found) if isinstance(found, str) else None

    def fetch(self) -> Path:
        hub = _library()
        try:
            # Left to itself, the library answers any failure with an older copy, and says nothing.
            hub.get_hf_file_metadata(hub.hf_hub_url(self.repo, self.file, revision=self.revision))
            return Path(hub.hf_hub_download(self.repo, self.file, revision=self.revision))
        except Exception as error:  # Those of the network have no base that is the same in every version.
            if refusal := self._refusal(error):
                raise ValueError(f"Cannot find {self}. {refusal}") from error
            cause = "HF_HUB_OFFLINE is set" if hub.constants.HF_HUB_OFFLINE else _first_line(error)
            if (cached := self.cached()) is None:
                raise ValueError(
                    f"Cannot download {self} ({cause}), and the cache has no copy. "
                    "Load it once where the Hub can be reached, or give the path of a file."
                ) from error
        if not hub.constants.HF_HUB_OFFLINE:
            warning = "Warning: cannot reach the Hub (%s), so %s is the cached copy, of commit %s."
            logging.getLogger(__name__).warning(warning, cause, self, self._commit_of(cached))
        return cached

    def _refusal(self, error: Exception) -> str | None:
        """What the Hub said, if it answered that the user cannot have this file."""
        from huggingface_hub import errors

        log_in = "log in with `hf auth login`, or set HF_TOKEN."
        match error:
            case errors.GatedRepoError():
                return f"{self.repo} is gated. Ask for access on its page, then {log_in}"
            case errors.RepositoryNotFoundError():
                return f"There is no model {self.repo}, or it is private. Check the name. For a private one, {log_in}"
            case errors.RevisionNotFoundError():
                return f"{self.repo} has no branch, tag or commit {self.revision!r}."
            case errors.RemoteEntryNotFoundError():
                return f"{self.repo} has no file {self.file!r} at that revision."
            case errors.HfHubHTTPError() if error.response.status_code in (401, 403):
                return f"The Hub refused access ({_first_line(error)}). If your token has expired, {log_in}"
            case errors.HFValidationError():
                return str(error)
        return None


def hub_file(text: str) -> HubFile | None:
    """The file that this text is the address of. It asks the Hub nothing."""
    found = _ADDRESS.fullmatch(text)
    return HubFile(text, found[1], found[2][1:], found[3] or "main") if found else None


def ends_in_address(spec: str) -> bool:
    return any(found.end() == len(spec) for found in _ADDRESS.finditer(spec))


def _library() -> Any:
    return import_extra("huggingface_hub", "hub", "A policy on the Hugging Face Hub")


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
