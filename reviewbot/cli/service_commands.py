"""`serve`, `worker` and `flower`: their options."""

from contextlib import ExitStack

from reviewbot.cli.shared_options import Host, Port


def serve(host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Take the forges' webhooks. With no broker set, run the reviews too."""
    from reviewbot.cli.daemon import announce, daemon, listen, stay_while

    with daemon() as settings, ExitStack() as closed_last:
        from reviewbot.jobs.services import Services
        from reviewbot.web.web_app import build_web_app
        from reviewbot.web.web_server import serving
        from reviewbot.worker.process import running_service

        services = Services(settings)
        readers = services.webhook_readers()
        listener = closed_last.enter_context(listen(host, port))
        # Opened here, so that a wrong address ends the command and no two threads race to open it.
        _ = services.db
        with running_service(services, works=not settings.broker_url) as service:
            # A forge does not send an event twice, so they are still stored during the drain.
            web = closed_last.enter_context(serving(build_web_app(services, service, readers), listener))
            announce(listener)
            stay_while({"Celery worker": service.healthy, "web server": web})


def worker() -> None:
    """Run reviews, as one of a fleet."""
    from reviewbot.cli.daemon import daemon, log, require_broker, stay_while

    with daemon() as settings:
        from reviewbot.jobs.services import Services
        from reviewbot.worker.process import running_service

        require_broker(settings)
        with running_service(Services(settings), works=True) as service:
            log.info("Working, with %s threads.", settings.threads)
            stay_while({"Celery worker": service.healthy})


def flower(host: Host = "127.0.0.1", port: Port = 5555) -> None:
    """Show the fleet's workers and tasks in Flower. It is read-only, and behind a login."""
    from reviewbot.cli.daemon import announce, daemon, listen, require_broker

    with daemon() as settings:
        from reviewbot.worker.celery.flower import run_flower

        require_broker(settings)
        with listen(host, port) as listener:
            run_flower(settings, listener, lambda: announce(listener))
