import json


def annotate(session, task, result, **more):
    reply = session.post(f"/api/tasks/{task}/annotations/", json={"result": result, **more})
    return reply.raise_for_status().json()["id"]


def push(cli, project, *arguments):
    return json.loads(cli("studio", "push", "--project", project, "--json", *arguments).out)


def pushed(server, project):
    return [
        [p["result"] for p in task["predictions"] if p["model_version"] == "focuscrowd"]
        for task in server.tasks(project)
    ]
