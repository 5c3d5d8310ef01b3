"""Has a forge send its events to the service: through the bot's App, or by a hook on a project or a group."""

from collections.abc import Callable

from pydantic import TypeAdapter, ValidationError

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.config.toml import problem_text
from reviewbot.core.credentials import Address
from reviewbot.core.errors import SetupError
from reviewbot.core.notes import wording
from reviewbot.forge.admin import Place, Registration
from reviewbot.forge.base import Forge
from reviewbot.jobs.services import Services
from reviewbot.setup.app_connecting import AppOptions, connect_app, create_app
from reviewbot.store import connections


def forge_of_place(services: Services, path_or_url: str) -> Forge:
    if "://" in path_or_url:
        return services.forge_at(path_or_url)
    if len(services.settings.forges) > 1:
        addresses = " or ".join(f"{config.url}/{path_or_url}" for config in services.settings.forges.values())
        raise SetupError(f"Several forges are set up, so give the whole address: {addresses}")
    (forge,) = services.forges()
    try:
        forge.require_settings()
    except SetupError as error:
        example = "such as https://github.com/acme"
        raise SetupError(f"{error} To make an App, give your account's whole address, {example}") from None
    return forge


class Connector:
    """`report` gets a line for each step, since a large group takes a while."""

    def __init__(self, services: Services, forge: Forge, url: str, report: Callable[[str], None]) -> None:
        self._services = services
        self._forge = forge
        self._admin = forge.admin
        self._url = hook_address(url)
        self._report = report

    def connect(self, path: str, options: AppOptions, *, each_project: bool) -> None:
        admin = self._admin
        admin.require_webhook_secret()
        app = admin.app
        if app and each_project:
            raise SetupError("--each-project is for a token. An App covers whatever it is installed on.")
        if app and not app.exists:
            create_app(app, admin.find_place(path), self._url, options, self._report)
        elif app:
            # The operator is told to run the same command again, so its options for a new App are let pass.
            connect_app(self._services, self._forge, app, admin.find_place(path), self._url, self._report)
        elif options != AppOptions():
            raise SetupError(
                "Those options are for a new GitHub App, and none is made while GITHUB_TOKEN is set. Unset it."
            )
        else:
            self._connect_hooks(path, each_project=each_project)

    def _connect_hooks(self, path: str, *, each_project: bool) -> None:
        admin = self._admin
        words = admin.wording
        # Opened first, so that no hook is made that cannot be recorded.
        db = self._services.db
        place = admin.find_place(path)
        if not place.is_group and self._is_off(place):
            raise SetupError(f"{place.path} is turned off. Change its mode in the operator's file first.")
        admin.require_supported_secret()
        per_project = place.is_group and (each_project or not admin.delivers_group_hooks(place))
        if per_project or not self._register(place):
            if not place.is_group:
                bot = self._forge.bot.username
                raise SetupError(
                    f"@{bot} may not manage the hooks of {place.path}. {words.cannot_write_hooks}"
                )
            if not each_project:
                self._report(f"A group's hook takes {words.group_hook_needs}, so each project gets its own.")
            self._connect_projects(place)
        connections.connect(db, self._forge.name, place.path, group=place.is_group)
        events = f"{self._forge.markup.terms.change}, comment and push events"
        self._report(f"{self._forge.display_name} now sends {events} to {self._url}.")

    def _connect_projects(self, group: Place) -> None:
        mend = self._admin.wording.cannot_write_hooks
        projects = self._admin.projects_in(group)
        if not projects:
            raise SetupError(f"The token's user sees no project in {group.path}, so no hook was made. {mend}")
        terms = self._forge.markup.terms
        refused = 0
        for project in projects:
            if self._is_off(project):
                self._report(f"{project.path}: left out, because it is turned off.")
            elif self._register(project):
                connections.connect(self._services.db, self._forge.name, project.path)
            else:
                self._report(f"{project.path}: refused.")
                refused += 1
        if refused:
            raise SetupError(f"{wording.count(refused, 'project')} got no hook. {mend}")
        self._report(
            f"Run this again for a new {terms.project}. Until then only the periodic sweep finds its {terms.change}s."
        )

    def _register(self, place: Place) -> bool:
        """False if the token may not."""
        result = self._admin.register_hook(place, self._url)
        if result is Registration.DENIED:
            return False
        self._report(f"{place.path}: hook {result.value}.")
        return True

    def _is_off(self, project: Place) -> bool:
        return self._services.policy(ChangeRef(self._forge.name, project.path, None)).mode == "off"


def hook_address(url: str) -> str:
    try:
        address = TypeAdapter(Address).validate_python(url)
    except ValidationError as error:
        raise SetupError(f"--url: {problem_text(error.errors()[0])}") from None
    return f"{address.removesuffix('/webhook')}/webhook"
