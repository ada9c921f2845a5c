from .local.constant import KnnClassifier as KnnClassifier
from .local.constant import NadarayaWatsonClassifier as NadarayaWatsonClassifier
from .local.pointwise import PointwiseRidgeClassifier as PointwiseRidgeClassifier
from .local.ridge import LocalRidgeClassifier as LocalRidgeClassifier
from .margins.svm import MaxMarginClassifier as MaxMarginClassifier
from .networks.lenet import LeNetClassifier as LeNetClassifier
from .networks.modern_cnn import ModernCnnClassifier as ModernCnnClassifier
from .networks.module import ModuleClassifier as ModuleClassifier
