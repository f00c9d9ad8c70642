import tests.deploy.conftest  # noqa: F401 (These tests too use tir as it is installed.)
