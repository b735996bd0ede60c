from django.utils.translation import gettext as _
from rest_framework import authentication, exceptions

from opsagent.accounts.models import Token, User


def user_with_token(key: str) -> User | None:
    return User.objects.filter(tokens__digest=Token.digest_of(key), is_active=True).first()


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        if user := user_with_token(key):
            return user, None
        raise exceptions.AuthenticationFailed(_("This token is unknown or revoked."))
