from .models import typical as typical
