SECRET_KEY = ""
INSTALLED_APPS = ["monitor.maps"]
