"""The Python tools whose calls wait in `format-0002-paused`, as they were defined then."""

from pydantic import BaseModel

from hitl_desktop import Approval, Call, Pause, interrupt, restartable, tool


class Options(BaseModel):
    urgent: bool = False


class Mail(BaseModel):
    to: str
    copies: int = 1
    options: Options | None = None


class Place(BaseModel):
    folder: str


def own_tools(ran, fails=False):
    @tool(risk="approval")
    def send_mail(mail: Mail, call: Call) -> None:
        """Send an e-mail."""
        if fails:
            raise ConnectionError
        ran.append(mail.to)

    @restartable(pause=Place)
    def archive(mail: Mail, call: Call, approval: Approval[Place] | None) -> Pause[Place] | None:
        """Archive the mail to somebody."""
        if approval is None:
            return Pause("The folder is shared.", Place(folder="Shared"))
        ran.append(approval.details.folder)
        return None

    @interrupt(answer=bool)
    def ask_to_copy(mail: Mail) -> str:
        """Ask whether to send a copy."""
        return f"Should {mail.to} get a copy?"

    return [send_mail, archive, ask_to_copy]
