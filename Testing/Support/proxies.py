import json


def report_of(proxy):
    proxy.UpdatePipeline()
    proxy.UpdatePropertyInformation()
    return json.loads(proxy.GetPropertyValue("Report"))
